"""Indexes of format 2, as Shotseek 0.1 wrote them.

There, one part held a segment's structure and all of its evidence, and one folder all of a shard's files. Today's
manifest can name the same part or folder for several purposes, so the migration only reads the manifest in another
way. It writes nothing, and the next writer saves the result in one step.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.manifest import (
    Built,
    Derived,
    ExtractorSpec,
    Manifest,
    Reading,
    Shard,
    Source,
    Training,
    amount_of,
    shard_inputs,
    summary_inputs,
)
from shotseek.indexer.storage.parts import read_parents, read_part

FORMAT = 2
SUBTITLE_SUFFIXES = (".srt", ".vtt")
"""Such files are tried again with their videos, whose readings now keep the reason for a damaged one."""
TABLES = {
    "faces": ("tracks", "sightings", "faces", "crops", "embedding", "face-texture"),
    "sift": ("sift", "harris-hessian"),
    "appearance": ("appearance",),
    "classical": ("frame",),
}
"""Those in a shared part that belong to each of today's extractors."""


def migrate(saved: dict[str, Any]) -> Manifest:
    """Today's manifest for the JSON of an old one."""
    settings = Settings(**saved["settings"] | {"lacking": tuple(saved["settings"]["lacking"].split())})
    extractors = _extractors(settings, saved["model_hashes"])
    described_by = [name for name in extractors if name in TABLES]
    sources = [_source(source, described_by) for source in saved["sources"]]
    return Manifest(
        settings=settings,
        extractors=extractors,
        notice=saved["notice"],
        sources=sources,
        skipped={path: why for path, why in saved["skipped"].items() if not path.lower().endswith(SUBTITLE_SUFFIXES)},
        derived=_derived(saved["derived"], settings, extractors, sources),
        lost=[_source(source, described_by) for source in saved.get("lost", ())],
    )


def purge_tables(part: Path, extractors: list[str]) -> None:
    """Write a shared part again without these extractors' tables, if it has any. The others keep their rows."""
    unwanted = {table for extractor in extractors for table in TABLES[extractor]}
    tables = read_parents(part).keys()
    if tables & unwanted:
        read_part(part).with_tables(tables - unwanted).write(part)


def shares_folders(derived: Derived) -> bool:
    """Whether any of these files still lie in a folder of format 2."""
    return any(built.folder == shard.folder for shard in derived.shards for built in shard.channels.values())


def _extractors(settings: Settings, model_hashes: dict[str, str]) -> dict[str, ExtractorSpec]:
    def hashes(*names: object) -> dict[str, str]:
        return {name: sha256 for name, sha256 in model_hashes.items() if name in names}

    has_figure = settings.dinov2 and not settings.face_model
    faces = {
        "detector": settings.detector,
        "face_model": settings.face_model,
        "selector": settings.selector,
        "faces_per_track": settings.faces_per_track,
        "figure": has_figure,
    }
    extractors = {
        "faces": ExtractorSpec(1, faces, hashes(settings.detector, settings.face_model, has_figure and "dinov2")),
        "sift": ExtractorSpec(1, {"classic": settings.classic}, {}),
        "appearance": ExtractorSpec(1, {}, hashes("dinov2")),
        "classical": ExtractorSpec(1, {}, {}),
        "subtitles": ExtractorSpec(1, {}, {}),
    }
    if not settings.dinov2:
        del extractors["appearance"]
    return extractors


def _source(saved: dict[str, Any], described_by: list[str]) -> Source:
    source = Source(**{key: value for key, value in saved.items() if key not in ("subtitles", "sidecars")})
    # No spec has an empty key, so the subtitles are read again when the video is next seen.
    readings = {} if source.still else {"subtitles": Reading(spec="", state="", part=saved["subtitles"])}
    return replace(source, evidence=dict.fromkeys(described_by, source.parts), readings=readings)


def _derived(
    saved: dict[str, Any], settings: Settings, extractors: dict[str, ExtractorSpec], sources: list[Source]
) -> Derived:
    if not saved["shards"]:
        return Derived()
    identity = "face" if settings.face_model else "classic-face"
    extractor_of = {identity: "faces", "sift": "sift", "bow": "sift", "glocal": "sift"}
    if settings.dinov2:
        extractor_of |= {"whole": "appearance", "patches": "appearance"}
    # The collection was measured in bytes then.
    share_learned_from = saved["trained_size"] / sum(shard["size"] for shard in saved["shards"])
    amount = amount_of(sources) * share_learned_from
    training = {
        channel: Training(saved["training"], extractors[extractor].key, amount, saved["provisional"])
        for channel, extractor in extractor_of.items()
    }
    shards = []
    for shard in saved["shards"]:
        built = Built(shard["folder"], shard_inputs(saved["training"], shard["parts"]))
        channels = dict.fromkeys(extractor_of, built) | {"text": Built(shard["text"], inputs="")}
        shards.append(Shard(shard["folder"], shard["parts"], shard["size"], channels))
    return Derived(training, shards, {identity: Built(saved["clusters"], summary_inputs(shards, identity))})
