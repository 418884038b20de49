"""`shotseek serve`."""

from pathlib import Path
from typing import Annotated

import typer

from shotseek.cli.options import DEFAULT_INDEX, Device, DeviceName, IndexFolder, ModelFolder
from shotseek.cli.output import tell
from shotseek.common.errors import ShotseekError

Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on; 0 picks a free one.")]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen. A non-loopback address needs --token.")]
Token = Annotated[
    str | None,
    typer.Option(
        "--token", metavar="SECRET", envvar="SHOTSEEK_TOKEN", help="The secret that every request must carry."
    ),
]


def serve(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH", help="Folders to index meanwhile. No others are indexed.")
    ] = None,
    port: Port = 8750,
    host: Host = "127.0.0.1",
    token: Token = None,
    topics: Annotated[Path, typer.Option(metavar="FILE", help="Where to save queries.")] = Path("shotseek-topics.toml"),
    qrels: Annotated[Path, typer.Option(metavar="FILE", help="Where to save judgments.")] = Path("shotseek-qrels.txt"),
    index: IndexFolder = DEFAULT_INDEX,
    device: Device = DeviceName.cpu,
    models: ModelFolder = None,
) -> None:
    """Index, search, play, name people and collect selects in a browser."""
    from shotseek import Index
    from shotseek.indexer.building.run import create_if_absent
    from shotseek.indexer.storage.store import Store
    from shotseek.judging import Judging
    from shotseek.paths import model_folder
    from shotseek.web import server
    from shotseek.web.indexing import Indexing

    def ready(address: str) -> None:
        typer.echo(address)
        tell("Open that address in a browser. Ctrl-C stops the server.")

    if absent := [path for path in paths or () if not path.exists()]:
        raise ShotseekError(f"{absent[0]} is not there: check the path, and that its drive is connected")
    judging = Judging(topics, qrels)
    if paths:
        create_if_absent(Store(index))
    opened = Index(index, models=models, device=device)
    indexing = Indexing(opened.folder, paths or [], model_folder(models), device)
    server.serve(opened, judging, indexing, host, port, token, ready)
