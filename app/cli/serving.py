"""`shotseek serve`."""

from pathlib import Path
from typing import Annotated

import typer

from shotseek.cli.options import DEFAULT_INDEX, Device, DeviceName, IndexFolder, ModelFolder
from shotseek.cli.output import tell

Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on; 0 picks a free one.")]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen. A non-loopback address needs --token.")]
Token = Annotated[
    str | None,
    typer.Option(
        "--token", metavar="SECRET", envvar="SHOTSEEK_TOKEN", help="The secret that every request must carry."
    ),
]


def serve(
    port: Port = 8750,
    host: Host = "127.0.0.1",
    token: Token = None,
    topics: Annotated[Path, typer.Option(metavar="FILE", help="Where to save queries.")] = Path("shotseek-topics.toml"),
    qrels: Annotated[Path, typer.Option(metavar="FILE", help="Where to save judgments.")] = Path("shotseek-qrels.txt"),
    index: IndexFolder = DEFAULT_INDEX,
    device: Device = DeviceName.cpu,
    models: ModelFolder = None,
) -> None:
    """Search, play and name people in a browser."""
    from shotseek import Index
    from shotseek.judging import Judging
    from shotseek.web import server

    def ready(address: str) -> None:
        typer.echo(address)
        tell("Open that address in a browser. Ctrl-C stops the server.")

    server.serve(Index(index, models=models, device=device), Judging(topics, qrels), host, port, token, ready)
