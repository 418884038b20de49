"""Scoring shots by their subtitles and their files' names."""

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.cues import stored_tracks
from shotseek.indexer.storage.parts import length
from shotseek.indexer.subtitles.cues import Track, cues_by_shot


def text_scores(index: Snapshot, words: str, *, any_word: bool = False) -> Array:
    """Each shot's BM25 score over the best one's, and 0 where the words are not found."""
    from shotseek.indexer.text.whoosh_index import search_text

    folders = [index.store.derived(shard.text) for shard in index.manifest.derived.shards]
    scores, firsts = np.zeros(length(index.catalogue.shots)), index.catalogue.offsets("shots")
    for hit in search_text(folders, words, any_word=any_word):
        scores[firsts[hit.shard] + hit.shot] = hit.score
    return scores / (scores.max() or 1)


class Quotes:
    """What is said in a shot, and when the words are."""

    def __init__(self, index: Snapshot, words: str) -> None:
        self._index = index
        self._words = words
        self._tracks: dict[str, dict[int, list[Track]]] = {}

    def of(self, shot: int) -> tuple[list[tuple[str, bool]], float | None]:
        from shotseek.indexer.text.quotes import quote
        from shotseek.indexer.text.whoosh_index import phrases

        source = self._index.source_of(shot)
        if not source.subtitles:
            return [], None
        shots = self._index.catalogue.shots
        if source.stem not in self._tracks:
            numbers = np.flatnonzero(shots["stem"] == source.stem.encode()).tolist()
            spans = list(zip(shots["start"][numbers].tolist(), shots["end"][numbers].tolist(), strict=True))
            by_track = [cues_by_shot(track, spans) for track in stored_tracks(self._index.store, source)]
            self._tracks[source.stem] = {at: [each[place] for each in by_track] for place, at in enumerate(numbers)}
        found = quote(self._tracks[source.stem][shot], phrases(self._words))
        return found.pieces, None if found.time is None else max(found.time, float(shots["start"][shot]))
