"""Scoring shots by their subtitles and their files' names."""

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.cues import stored_cues
from shotseek.indexer.storage.parts import length
from shotseek.indexer.text.subtitles import Cue, speech_by_shot
from shotseek.indexer.text.words import snippet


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
        self._index, self._words, self._cues = index, words, dict[str, list[Cue]]()

    def of(self, shot: int) -> tuple[list[tuple[str, bool]], float | None]:
        source, shots = self._index.source_of(shot), self._index.catalogue.shots
        if source.stem not in self._cues:
            self._cues[source.stem] = stored_cues(self._index.store, source)
        start, end = float(shots["start"][shot]), float(shots["end"][shot])
        cues = [cue for cue in self._cues[source.stem] if cue.start < end and cue.end > start]
        said = (max(start, cue.start) for cue in cues if any(marked for _, marked in snippet(cue.text, self._words)))
        (speech,) = speech_by_shot(cues, [(start, end)])
        return snippet(speech, self._words) if speech else [], next(said, None)
