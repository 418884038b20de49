"""Scoring faces for a person, and reaching the poses that the examples do not show through the face clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.indexer.channels.channel import Matches, Unit
from shotseek.indexer.channels.identity import Identity
from shotseek.indexer.people.cast import Cast
from shotseek.search.method import Method

TRACK_SAY = 0.5  # the share of a face's score that comes from its whole track
PERSON_SAY = 0.4  # and then from its whole cluster
SEED_PULL = 2.0  # of the confident first hits against the examples, when there are many
REGULARS = 0.05  # likeness a cluster gains for each e-fold of tracks: a fragment that shares the pose is a poor seed
OWN = 2.0  # added for the tracks of a named person, which then outrank every other and are confident


@dataclass(frozen=True)
class FaceSearch:
    channel: Identity
    cast: Cast
    method: Method

    def by_examples(self, examples: Array) -> Matches:
        """`examples` is (n, d)."""
        shown = unit(examples.mean(0))
        as_shown = cache(lambda: self._likeness(np.vstack([examples, shown]) if len(examples) > 1 else examples))
        known = self._hits_in(self.method.right, as_shown()) if self.method.right else []
        wanted = self._pulled(shown, known + self._first_hits(shown) if self.method.expand else known)
        scores = as_shown() if wanted is shown else self._likeness(wanted[None])
        if self.method.expand:
            of_person = (self.cast.centres @ wanted)[self.cast.people][self._tracks]
            scores = (1 - PERSON_SAY) * scores + PERSON_SAY * of_person
        return Matches(self._less_wrong(scores))

    def _pulled(self, shown: Array, known: list[int]) -> Array:
        """The examples' vector, drawn towards the known tracks, and then towards those that the channel guesses."""
        wanted = self._towards(shown, known)
        for count in self.channel.blind_rounds if self.method.expand else ():
            wanted = self._towards(shown, known + np.argsort(-(self.cast.vectors @ wanted))[:count].tolist())
        return wanted

    def _towards(self, shown: Array, tracks: list[int]) -> Array:
        seeds = np.unique(np.array(tracks, int))
        seeds = seeds[~np.isin(self.cast.index.catalogue.tracks["shot"][seeds], self.method.wrong)]
        if not len(seeds):
            return shown
        return unit(shown + SEED_PULL * len(seeds) / (len(seeds) + 1) * unit(self.cast.vectors[seeds].mean(0)))

    def by_person(self, person: int) -> Matches:
        """Their own tracks first, then look-alikes, but none that the user has said is someone else."""
        own = (self.cast.people == person)[self._tracks]
        if not own.any():
            return Matches(np.full(len(own), np.nan))
        scores = self._less_wrong(self._likeness(self.cast.centres[[person]]))
        others = np.where(self.cast.anchored[self._tracks] >= 0, np.nan, scores * self.channel.sure)  # never sure
        return Matches(np.where(own, scores + OWN, others))

    @property
    def _tracks(self) -> Array:
        """Each face's track."""
        return self.cast.index.catalogue.faces["track"]

    def _likeness(self, wanted: Array) -> Array:
        """Each face's likeness to the nearest of the (n, d) vectors, steadied by that of its track."""
        faces = (self.channel.similarities(vector, self.cast.index) for vector in wanted)
        tracks = ((self.cast.vectors @ vector)[self._tracks] for vector in wanted)
        blends = [(1 - TRACK_SAY) * face + TRACK_SAY * track for face, track in zip(faces, tracks, strict=True)]
        return np.asarray(np.max(blends, axis=0))

    def _first_hits(self, wanted: Array) -> list[int]:
        """The tracks of the one person most like the examples, if like enough. A second may be a look-alike."""
        likeness, counts = self.cast.centres @ wanted, np.bincount(self.cast.people)
        offers = np.where(likeness >= self.channel.seed_likeness, likeness + REGULARS * np.log1p(counts), -1)
        return np.flatnonzero(self.cast.people == offers.argmax()).tolist() if offers.max() > 0 else []

    def _hits_in(self, shots: Sequence[int], scores: Array) -> list[int]:
        """In each of these shots that has a face, the track that was the hit."""
        spans = (self.cast.index.catalogue.shot_edges(Unit.FACE)[shot : shot + 2] for shot in shots)
        return [self._tracks[first + scores[first:last].argmax()] for first, last in spans if last > first]

    def _less_wrong(self, scores: Array) -> Array:
        """A face that is nearer to a wrong hit than to the target loses half the difference."""
        if not (tracks := self._hits_in(self.method.wrong, scores)):
            return scores
        return np.asarray(scores - (self._likeness(self.cast.vectors[tracks]) - scores).clip(0) / 2)
