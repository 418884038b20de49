"""Scoring faces for a person, and reaching the poses that the examples do not show through the face clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.indexer.channels.channel import Matches
from shotseek.indexer.channels.identity import Identity
from shotseek.indexer.people.cast import Cast

TRACK_SAY = 0.5  # the share of a face's score that comes from its whole track
PERSON_SAY = 0.4  # and then from its whole cluster
SEED_PULL = 2.0  # of the confident first hits against the examples, when there are many
MEMBER = 1.0  # added for the tracks that a named person is known to have


@dataclass(frozen=True)
class FaceSearch:
    channel: Identity
    cast: Cast

    def direct(self, wanted: Array) -> Array:
        """Each face's likeness to the nearest of the (n, d) wanted vectors, steadied by that of its track."""
        tracks, index = self.cast.index.catalogue.faces["track"], self.cast.index
        blends = [
            (1 - TRACK_SAY) * self.channel.similarities(vector, index)
            + TRACK_SAY * (self.cast.vectors @ vector)[tracks]
            for vector in wanted
        ]
        return np.asarray(np.max(blends, axis=0))

    def by_examples(self, examples: Array, expand: bool, right: Sequence[int], wrong: Sequence[int]) -> Matches:
        wanted = unit(examples.mean(0))
        scores = self.direct(np.vstack([examples, wanted]) if len(examples) > 1 else examples)
        if not expand and not right and not wrong:
            return Matches(scores)
        seeds = np.union1d(self._first_hits(wanted) if expand else [], self._best_tracks(scores, right)).astype(int)
        seeds = seeds[~np.isin(self.cast.index.catalogue.tracks["shot"][seeds], wrong)]
        if len(seeds):
            wanted = unit(wanted + SEED_PULL * len(seeds) / (len(seeds) + 1) * unit(self.cast.vectors[seeds].mean(0)))
            scores = self.direct(wanted[None])
        if expand:
            scores = self._with_clusters(scores, wanted)
        return Matches(self._less_wrong(scores, wrong))

    def by_person(self, person: int, right: Sequence[int], wrong: Sequence[int]) -> Matches:
        """Their own tracks first, then look-alikes, but none that the user has said is someone else."""
        own, tracks = self.cast.people == person, self.cast.index.catalogue.faces["track"]
        if not own.any():
            return Matches(np.full(len(tracks), np.nan))
        scores = self.by_examples(unit(self.cast.vectors[own].mean(0))[None], False, right, wrong).scores
        others = np.where(self.cast.anchored[tracks] >= 0, np.nan, np.minimum(scores, 0.99 * self.channel.sure))
        return Matches(np.where(own[tracks], scores + MEMBER, others))

    def _first_hits(self, wanted: Array) -> Array:
        """The tracks of the one person most like the examples, if like enough. A second may be a look-alike."""
        likeness = self.cast.centres @ wanted
        counts = np.bincount(self.cast.people, minlength=len(likeness))
        best = int(np.argmax(np.where(counts > 0, likeness + 0.05 * np.log1p(counts), -1)))
        return (
            np.flatnonzero(self.cast.people == best) if likeness[best] >= self.channel.threshold else np.empty(0, int)
        )

    def _with_clusters(self, scores: Array, wanted: Array) -> Array:
        people = self.cast.people[self.cast.index.catalogue.faces["track"]]
        blend: Array = (1 - PERSON_SAY) * scores + PERSON_SAY * (self.cast.centres @ wanted)[people]
        return blend

    def _best_tracks(self, scores: Array, shots: Sequence[int]) -> list[int]:
        """In each of these shots that has a face, the track that was the hit."""
        catalogue = self.cast.index.catalogue
        spans = (catalogue.shot_edges(self.channel.descriptor.unit)[shot : shot + 2] for shot in shots)
        return [catalogue.faces["track"][first + scores[first:last].argmax()] for first, last in spans if last > first]

    def _less_wrong(self, scores: Array, wrong: Sequence[int]) -> Array:
        """A face that is nearer to a wrong hit than to the target loses the difference."""
        if not (tracks := self._best_tracks(scores, wrong)):
            return scores
        lessened: Array = scores - (self.direct(self.cast.vectors[tracks]) - scores).clip(0) / 2
        return lessened
