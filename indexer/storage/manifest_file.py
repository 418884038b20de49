"""The manifest on disk: one JSON file, replaced atomically."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage import format_2
from shotseek.indexer.storage.manifest import Built, Derived, ExtractorSpec, Manifest, Reading, Shard, Source, Training

FORMAT = 3
MANIFEST = "shotseek.json"
COPIES_TRIED = 5
"""So many files are read to tell whether an index was copied together with its media."""


def read_manifest(index: Path) -> Manifest:
    """The manifest of the index in this folder, in today's form whichever release wrote it. Nothing is written."""
    if not (index / MANIFEST).is_file():
        raise ShotseekError(f"{index} is not an index: make one with `shotseek index`, or name another with --index")
    try:
        saved = json.loads((index / MANIFEST).read_bytes())
        if saved["format"] > FORMAT:
            raise ShotseekError(f"{index} was made by a newer Shotseek (format {saved['format']}): upgrade to open it")
        if saved["format"] < format_2.FORMAT:
            raise ShotseekError(f"{index} is from before the first release: index into a new folder")
        manifest = format_2.migrate(saved) if saved["format"] == format_2.FORMAT else _parsed(saved)
        home = index.resolve()
        return manifest if saved["home"] == str(home) else _moved(manifest, saved["home"], home)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ShotseekError(f"{index / MANIFEST} is damaged: restore it, or index into a new folder") from error


def write_manifest(index: Path, manifest: Manifest) -> None:
    saved = {"format": FORMAT, "home": str(index.resolve()), **vars(manifest)}
    with replacing(index / MANIFEST) as draft:
        draft.write_text(json.dumps(saved, default=vars))


def _parsed(saved: dict[str, Any]) -> Manifest:
    # JSON has no tuples, so the settings that are tuples come back as lists.
    tuples = {name: tuple(value) for name, value in saved["settings"].items() if isinstance(value, list)}
    settings: dict[str, Any] = saved["settings"] | tuples
    return Manifest(
        settings=Settings(**settings),
        extractors={name: ExtractorSpec(**spec) for name, spec in saved["extractors"].items()},
        notice=saved["notice"],
        sources=[_source(source) for source in saved["sources"]],
        skipped=saved["skipped"],
        derived=_derived(saved["derived"]),
        lost=[_source(source) for source in saved["lost"]],
        left_out=saved["left_out"],
        purging=saved["purging"],
    )


def _source(saved: dict[str, Any]) -> Source:
    readings = {name: Reading(**reading) for name, reading in saved["readings"].items()}
    fields: dict[str, Any] = saved | {"readings": readings}
    return Source(**fields)


def _derived(saved: dict[str, Any]) -> Derived:
    def by_channel(built: dict[str, Any]) -> dict[str, Built]:
        return {channel: Built(**each) for channel, each in built.items()}

    return Derived(
        training={channel: Training(**training) for channel, training in saved["training"].items()},
        shards=[Shard(**shard | {"channels": by_channel(shard["channels"])}) for shard in saved["shards"]],
        summaries=by_channel(saved["summaries"]),
    )


def _moved(manifest: Manifest, old_home: str, home: Path) -> Manifest:
    """Follow the media that was moved or copied together with the index, as on a drive that is mounted elsewhere."""
    beside: dict[str, str] = {}
    for path in (
        *(source.path for source in (*manifest.sources, *manifest.lost)),
        *manifest.skipped,
        *manifest.left_out,
    ):
        if Path(path).anchor == Path(old_home).anchor:
            place = os.path.normpath(home / os.path.relpath(path, old_home))
            if place != path and os.path.exists(place):  # noqa: PTH110 - which does not raise on a forbidden folder
                beside[path] = place
    # Where both places hold a file, this is a copy of the whole folder, or else other files only share the names.
    twice = [source for source in manifest.sources if source.path in beside and source.file.exists()]
    if twice and not any(replace(each, path=beside[each.path]).is_online() for each in twice[:COPIES_TRIED]):
        beside = {path: place for path, place in beside.items() if not Path(path).exists()}
    return replace(
        manifest,
        sources=[replace(source, path=beside.get(source.path, source.path)) for source in manifest.sources],
        lost=[replace(source, path=beside.get(source.path, source.path)) for source in manifest.lost],
        skipped={beside.get(path, path): reason for path, reason in manifest.skipped.items()},
        left_out={beside.get(folder, folder): counts for folder, counts in manifest.left_out.items()},
    )
