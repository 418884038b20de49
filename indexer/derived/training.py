"""Letting each channel learn from a sample of its extractor's rows, and deciding when it must learn again."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from shotseek.indexer.evidence.channel import IndexedChannel
from shotseek.indexer.reading.snapshot import Learned
from shotseek.indexer.reading.stored import StoredRows
from shotseek.indexer.storage.folders import map_tables, new_folder, save_table
from shotseek.indexer.storage.manifest import Manifest, Source, Training, amount_of, evidence_parts
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table, length, select, stack

SAMPLED_PARTS = 200
"""A sample is drawn from at most so many parts, evenly spread."""
SMALL_INDEX = 6500
"""Seconds of footage. Learning and building so little afresh takes a fraction of a minute."""
OUTGROWN = 2
"""A channel learns again when its extractor's footage has grown or shrunk by this factor."""


def up_to_date_training(
    store: Store, channel: IndexedChannel[Any], live: Manifest, wanted: Manifest, *, final: bool
) -> Training:
    """The channel's training in the `live` manifest if that will do for the `wanted` one, or else a new training.

    `final` is false in the middle of a run.
    """
    extractor = str(channel.extractor)
    covered = sorted((source for source in wanted.sources if extractor in source.evidence), key=lambda each: each.stem)
    spec = wanted.extractors[extractor].key
    amount = amount_of(covered)
    old = live.derived.training.get(channel.name)
    if old is not None and old.spec == spec and not _is_outgrown(old, amount, final):
        known = set(evidence_parts(live.sources, extractor).values())
        new_parts = [part for part in _parts_of(covered, extractor) if part not in known]
        # An index's first faces may come long after its first landscapes.
        if (
            learned_in(store, old, channel.name) is not None
            or not _stored(store, new_parts).counts(channel.table).any()
        ):
            return old
    with new_folder(store, f"training-{channel.name}") as folder:
        if learned := _learn(channel, _stored(store, _parts_of(covered, extractor))):
            save_table(folder, channel.name, learned)
    return Training(folder.name, spec, amount, provisional=not final)


def learned_in(store: Store, training: Training, channel: str) -> Learned | None:
    table = map_tables(store.derived(training.folder)).get(channel)
    return None if table is None else Learned(table)


def _is_outgrown(training: Training, amount: float, final: bool) -> bool:
    # Learning again at a run's end gives the same index however the run was timed or interrupted.
    if training.provisional and final and amount < SMALL_INDEX:
        return True
    return amount != training.amount and not training.amount / OUTGROWN <= amount < training.amount * OUTGROWN


def _parts_of(sources: Sequence[Source], extractor: str) -> list[str]:
    return list(evidence_parts(sources, extractor).values())


def _stored(store: Store, parts: list[str]) -> StoredRows:
    """What is learned does not depend on which keyframe a row belongs to."""
    return StoredRows(store, parts, np.zeros(len(parts), int))


def _learn(channel: IndexedChannel[Any], stored: StoredRows) -> Learned | None:
    counts = stored.counts(channel.table)
    filled = np.flatnonzero(counts)
    if not len(filled):
        return None
    sampled = filled[:: ceil(len(filled) / SAMPLED_PARTS)]
    total = int(counts.sum())
    share = channel.sample_size(total) / int(counts[sampled].sum())
    return channel.train(stack([_thinned(rows, share) for rows in channel.rows(stored.only(sampled))]), total)


def _thinned(rows: Table, share: float) -> Table:
    """An evenly spread share of the rows. Those with one `track` stay together, since what varies in one is learned."""
    groups = rows.get("track", np.arange(length(rows)))
    return select(rows, np.floor(groups * share) > np.floor((groups - 1) * share))
