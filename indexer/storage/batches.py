"""Keeping the parts of a batch of stills in step: each holds exactly the batch's stills, in one order.

A still leaves its batch when it is removed or changes, and nothing of it may stay. An extractor that is added later
may reach only some of a batch, or reach it in pieces.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.names import digest
from shotseek.indexer.storage.parts import SKELETON, Part, read_part, read_sources
from shotseek.indexer.storage.store import Store


@dataclass(frozen=True)
class Repacking:
    """One part to be put together from others."""

    batch: str
    """The part with the stills' structure."""
    origins: tuple[tuple[str, str | None], ...]
    """Each still's stem, and the part that has its rows. With None, it gets only its skeleton."""

    @property
    def name(self) -> str:
        return digest(self.origins)

    def write(self, store: Store) -> None:
        read = cache(lambda name: read_part(store.part(name)))
        part = Part()
        for stem, origin in self.origins:
            part.extend(
                read(origin).of_source(stem) if origin else read(self.batch).with_tables(SKELETON).of_source(stem)
            )
        part.write(store.part(self.name))


def repack_batches(
    store: Store, before: Sequence[Source], sources: Sequence[Source]
) -> tuple[list[Source], set[Repacking]]:
    """The sources as they will be once the returned parts are written. Those of `before` were in step."""
    batches_before = _by_batch(before)
    renewed: dict[str, Source] = {}
    repackings: set[Repacking] = set()
    for batch, stills in _by_batch(sources).items():
        if _evidence_of(stills) != _evidence_of(batches_before.get(batch, {})):
            renewed |= _in_step(store, batch, stills, repackings)
    return [renewed.get(source.stem, source) for source in sources], repackings


def _in_step(store: Store, batch: str, stills: dict[str, Source], repackings: set[Repacking]) -> dict[str, Source]:
    """One batch's stills with one part for each purpose. Those that are still to be written go into `repackings`."""
    order = [stem for stem in _stems_in(store, batch) if stem in stills]

    def one_part(origins: Sequence[str | None]) -> str:
        pieces = list(set(filter(None, origins)))
        if len(pieces) == 1 and _stems_in(store, pieces[0]) == order:
            return pieces[0]
        repacking = Repacking(batch, tuple(zip(order, origins, strict=True)))
        repackings.add(repacking)
        return repacking.name

    structure = one_part([batch] * len(order))
    extractors = {extractor for still in stills.values() for extractor in still.evidence}
    parts = {extractor: one_part([_part_of(stills[stem], extractor) for stem in order]) for extractor in extractors}
    return {
        stem: replace(
            still, parts=[structure], evidence={extractor: [parts[extractor]] for extractor in still.evidence}
        )
        for stem, still in stills.items()
    }


def _by_batch(sources: Sequence[Source]) -> dict[str, dict[str, Source]]:
    batches: dict[str, dict[str, Source]] = defaultdict(dict)
    for source in sources:
        if source.still:
            batches[source.parts[0]][source.stem] = source
    return batches


def _evidence_of(stills: dict[str, Source]) -> dict[str, dict[str, list[str]]]:
    return {stem: still.evidence for stem, still in stills.items()}


def _part_of(still: Source, extractor: str) -> str | None:
    return still.evidence[extractor][0] if extractor in still.evidence else None


def _stems_in(store: Store, part: str) -> list[str]:
    return [source.stem for source in read_sources(store.part(part))]
