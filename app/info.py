"""Gathering what `info` shows."""

from dataclasses import asdict

from shotseek.indexer.building.left_out import totals
from shotseek.indexer.evidence.extractor import FileExtractor
from shotseek.indexer.reading.sizes import size_of_extractor
from shotseek.indexer.storage.manifest_file import FORMAT
from shotseek.records import ExtractorInfo, Info
from shotseek.search.session import State


def info_of(state: State) -> Info:
    index = state.index
    manifest = index.manifest
    stills = sum(source.still for source in manifest.sources)
    return Info(
        format=FORMAT,
        videos=len(manifest.sources) - stills,
        stills=stills,
        seconds=sum(source.duration for source in manifest.sources),
        shots=index.catalogue.shot_count,
        keyframes=int(index.catalogue.keyframe_offsets[-1]),
        tracks=len(state.cast.tracks),
        bytes=index.store.size(),
        settings=chosen_settings(state),
        extractors={name: _extractor_info(state, name) for name in manifest.extractors},
        channels=list(state.channels),
        models=manifest.model_hashes,
        notice=manifest.notice,
        skipped=manifest.all_skipped,
        damaged={source.path: source.damage for source in manifest.sources if source.damage},
        out_of_date=manifest.out_of_date,
        displaced={source.path: source.displaced_from for source in manifest.sources if source.displaced_from},
        left_out=totals(manifest.left_out),
        subtitle_notices=manifest.reading_notices,
    )


def chosen_settings(state: State) -> dict[str, object]:
    """Without those that only say how the list of extractors came about, or that no extractor uses."""
    manifest = state.index.manifest
    hidden = {"lacking", "added", "dropped"} | (set() if "speech" in manifest.extractors else {"speech_model"})
    return {name: value for name, value in asdict(manifest.settings).items() if name not in hidden}


def _extractor_info(state: State, name: str) -> ExtractorInfo:
    manifest = state.index.manifest
    reads_videos_only = isinstance(state.extractors.get(name), FileExtractor)
    sources = [source for source in manifest.sources if not (source.still and reads_videos_only)]
    channels = [channel.name for channel in state.channels.values() if channel.extractor == name]
    return ExtractorInfo(
        files=sum(source.is_covered_by(name) for source in sources),
        of_files=len(sources),
        bytes=size_of_extractor(state.index.store, manifest, name, channels),
        channels=channels,
        problem=state.unusable.get(name, ""),
    )
