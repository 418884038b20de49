"""Training the channels on a sample of the parts, and building the shards that make parts searchable."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from shotseek.indexer.channels.channel import Channel
from shotseek.indexer.derived.gathering import catalogue_of, descriptor_rows
from shotseek.indexer.storage.cues import stored_tracks
from shotseek.indexer.storage.folders import map_tables, new_folder, save_table
from shotseek.indexer.storage.manifest import Shard, Source
from shotseek.indexer.storage.parts import Table, count_rows, length, select, stack
from shotseek.indexer.storage.store import Store, digest
from shotseek.indexer.subtitles.cues import cues_by_shot, speech_of

SAMPLED_PARTS = 200


def train(store: Store, channels: Sequence[Channel], parts: Sequence[str]) -> str:
    """Learn vocabularies and projections from parts spread over the collection. Returns their folder's name."""
    tables = list({channel.descriptor.table for channel in _learning(channels)})
    sizes = {part: dict(zip(tables, count_rows(store.part(part), *tables), strict=True)) for part in parts}
    with new_folder(store, "training") as folder:
        for channel in _learning(channels):
            if counts := {part: count for part in parts if (count := sizes[part][channel.descriptor.table])}:
                sampled, total = list(counts)[:: -(-len(counts) // SAMPLED_PARTS)], sum(counts.values())
                share = channel.sample_size(total) / sum(counts[part] for part in sampled)
                pieces = [_thinned(rows, share) for rows in descriptor_rows(store, sampled, channel.descriptor)]
                save_table(folder, channel.name, channel.train(stack(pieces), total))
    return folder.name


def is_untrained_for(store: Store, channels: Sequence[Channel], training: str, parts: Sequence[str]) -> bool:
    """Whether the parts hold what a channel has had no chance to learn from, such as an index's first faces."""
    learned = map_tables(store.derived(training))
    tables = {channel.descriptor.table for channel in _learning(channels) if channel.name not in learned}
    return bool(tables) and any(any(count_rows(store.part(part), *tables)) for part in parts)


def _learning(channels: Sequence[Channel]) -> list[Channel]:
    return [channel for channel in channels if channel.sample_size(1)]


def _thinned(rows: Table, share: float) -> Table:
    """An evenly spread share of the rows. Tracks stay whole, since what varies within one is learned too."""
    groups = rows.get("track", np.arange(length(rows)))
    return select(rows, np.floor(groups * share) > np.floor((groups - 1) * share))


def build_shard(
    store: Store, channels: Sequence[Channel], training: str, parts: list[str], sources: dict[str, Source]
) -> Shard:
    learned = map_tables(store.derived(training))
    with new_folder(store, "shard") as folder:
        for name, table in catalogue_of(store, parts, sources).items():
            save_table(folder, name, table)
        for channel in channels:
            if channel.name in learned:
                channel.build(descriptor_rows(store, parts, channel.descriptor), learned[channel.name], folder)
    return Shard(folder.name, parts, size_of(store, parts))


def size_of(store: Store, parts: Sequence[str]) -> int:
    return sum(store.part(part).stat().st_size for part in parts)


def with_text(store: Store, shard: Shard, sources: dict[str, Source]) -> Shard:
    """The shard with a text index of its files' present names, titles and subtitles."""
    shots = map_tables(store.derived(shard.folder))["shots"]
    stems, firsts, counts = np.unique(shots["stem"], return_index=True, return_counts=True)
    held = [sources[stem.decode()] for stem in stems]
    names = [f"{Path(source.displaced_from or source.path).stem} {source.title}" for source in held]
    from shotseek.indexer.text.whoosh_index import VERSION, ShotText, write_text_index

    kind = f"text-{digest(VERSION, names, [source.subtitles for source in held])}"
    if shard.text.startswith(kind):
        return shard
    spans = list(zip(shots["start"].tolist(), shots["end"].tolist(), strict=True))

    def texts() -> Iterator[ShotText]:
        for source, name, first, count in zip(held, names, firsts, counts, strict=True):
            by_track = [cues_by_shot(track, spans[first : first + count]) for track in stored_tracks(store, source)]
            for place in range(count):
                yield ShotText(first + place, [speech_of(by_shot[place]) for by_shot in by_track], name)

    with new_folder(store, kind) as folder:
        write_text_index(folder, texts())
    return Shard(shard.folder, shard.parts, shard.size, folder.name)
