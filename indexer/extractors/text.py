"""The `text` channel: the words of subtitles, transcripts, file names and titles. Whoosh is loaded only when used."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from shotseek.indexer.evidence.channel import IndexedChannel, Matches, SearchContext, ShardContents
from shotseek.indexer.evidence.queries import Words
from shotseek.indexer.extractors.speech import is_transcribed, stored_words
from shotseek.indexer.extractors.subtitles import stored_tracks
from shotseek.indexer.reading.snapshot import Learned, Snapshot
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.names import digest
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table
from shotseek.indexer.subtitles.cues import Cue, Quote, Track, cues_by_shot, speech_of

TERMS_VERSION = 1
"""Raise this when a text becomes other terms, so that each text index is written again."""


@dataclass(frozen=True, kw_only=True, eq=False)
class TextChannel(IndexedChannel[Words]):
    """Scores each shot by BM25 over the best one's, and 0 where the words are not found."""

    name: str = "text"
    extractor: str | None = None
    accepts = (Words,)

    def inputs(self, shard: ShardContents, training_folder: str) -> str:
        texts = [
            (_names(source), [each.part for each in source.readings.values()]) for source in shard.sources.values()
        ]
        return digest(TERMS_VERSION, texts)

    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        from shotseek.indexer.text.whoosh_index import ShotText, write_text_index

        def texts() -> Iterator[ShotText]:
            stems, firsts, counts = np.unique(shard.shots["stem"], return_index=True, return_counts=True)
            for stem, first, count in zip(stems, firsts.tolist(), counts.tolist(), strict=True):
                source = shard.sources[stem.decode()]
                for shot, tracks in _tracks_by_shot(
                    shard.store, source, shard.shots, range(first, first + count)
                ).items():
                    yield ShotText(shot, list(map(speech_of, tracks)), _names(source))

        write_text_index(folder, texts())

    def score(self, query: Words, context: SearchContext) -> list[Matches]:
        index = context.index
        if query.any_word and not any(source.has_text for source in index.sources.values()):
            return []  # a topic's text is not looked for in names
        from shotseek.indexer.text.quotes import quote
        from shotseek.indexer.text.whoosh_index import phrases, search_text

        folders = [shard.folder for shard in index.files(self.name).shards]
        scores = np.zeros(index.catalogue.shot_count)
        for hit in search_text(folders, query.text, any_word=query.any_word):
            scores[index.catalogue.shot_offsets[hit.shard] + hit.shot] = hit.score
        wanted = phrases(query.text, is_description=query.any_word)
        said_in = cache(lambda stem: _said_in(index, index.sources[stem]))

        def quote_shot(shot: int) -> Quote:
            source = index.source_of(shot)
            found = replace(quote(said_in(source.stem).get(shot, []), wanted), is_transcribed=is_transcribed(source))
            start = float(index.catalogue.shots["start"][shot])
            return found if found.time is None else replace(found, time=max(found.time, start))

        return [Matches(index.catalogue.shot_units, scores / (scores.max() or 1), quote=quote_shot)]


def _names(source: Source) -> str:
    return f"{Path(source.displaced_from or source.path).stem} {source.title}"


def _said_in(index: Snapshot, source: Source) -> dict[int, list[Track]]:
    if not source.has_text:
        return {}
    shots = index.catalogue.shots
    own = np.flatnonzero(shots["stem"] == source.stem.encode())
    return _tracks_by_shot(index.store, source, shots, range(own[0], own[-1] + 1))


def _spoken_tracks(store: Store, source: Source) -> list[Track]:
    if not is_transcribed(source):
        return stored_tracks(store, source)
    words, _ = stored_words(store, source)
    return [[Cue(word.start, word.start, word.text.strip()) for word in words]]


def _tracks_by_shot(store: Store, source: Source, shots: Table, own: range) -> dict[int, list[Track]]:
    """What each of a source's tracks says in each of its `own` rows of a table of shots."""
    spans = [(float(shots["start"][shot]), float(shots["end"][shot])) for shot in own]
    by_track = [cues_by_shot(track, spans) for track in _spoken_tracks(store, source)]
    return {shot: [by_shot[place] for by_shot in by_track] for place, shot in enumerate(own)}
