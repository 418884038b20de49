"""Scoring faces for a person, and reaching the poses that the examples do not show through the face clusters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.indexer.evidence.channel import SearchContext
from shotseek.indexer.people.tracks import FaceTracks

TRACK_WEIGHT = 0.5
"""The share of a face's score that comes from its whole track."""
PERSON_WEIGHT = 0.4
"""The share of the result that then comes from its whole cluster."""
SEED_FACTOR = 1.1
"""× the threshold, for a person to be the seed. An example is compared with everyone, so chance matches run higher."""
SEED_WEIGHT = 2.0
"""Of the seed's tracks against the examples, when the tracks are many."""
SIZE_BONUS = 0.05
"""The similarity that a cluster gains for each e-fold of tracks. A fragment that shares the pose is a poor seed."""
OWN_BONUS = 2.0
"""Added for the tracks of a named person, which then outrank every other and are confident."""


@dataclass(frozen=True)
class PersonSearch:
    """Its public methods give a score for each face of the index. The last four fields are the channel's."""

    context: SearchContext
    identifying: Callable[[Array], Array]
    threshold: float
    confident_from: float
    blind_rounds: Sequence[int]

    def by_examples(self, examples: Array) -> Array:
        """`examples` is (n, d), at length 1."""
        context = self.context
        mean = unit(examples.mean(0))
        as_shown = cache(lambda: self._similarity(np.vstack([examples, mean]) if len(examples) > 1 else examples))
        known = self._best_tracks_in(context.right, as_shown()) if context.right else []
        if context.expand:
            known += self._seed_tracks(mean)
        wanted = self._drawn_towards(mean, known)
        for count in self.blind_rounds if context.expand else ():
            first_hits = np.argsort(-(self._tracks.vectors @ wanted))[:count].tolist()
            wanted = self._drawn_towards(mean, known + first_hits)
        scores = as_shown() if wanted is mean else self._similarity(wanted[None])
        if context.expand:
            of_person = (context.cast.centres @ self.identifying(wanted))[context.cast.people][self._track_of_face]
            scores = (1 - PERSON_WEIGHT) * scores + PERSON_WEIGHT * of_person
        return self._less_wrong(scores)

    def by_person(self, person: int) -> Array:
        """Their own tracks first, then look-alikes, but none that the user has said is someone else."""
        cast = self.context.cast
        is_own = (cast.people == person)[self._track_of_face]
        if not is_own.any():
            return np.full(len(is_own), np.nan)
        scores = self._less_wrong(self._similarity(cast.centres[[person]]))
        never_confident = scores * self.confident_from
        others = np.where(cast.anchored[self._track_of_face] >= 0, np.nan, never_confident)
        return np.where(is_own, scores + OWN_BONUS, others)

    @property
    def _tracks(self) -> FaceTracks:
        return self.context.cast.tracks

    @property
    def _track_of_face(self) -> Array:
        return self._tracks.faces["track"]

    def _similarity(self, wanted: Array) -> Array:
        """Each face's similarity to the nearest of the (n, d) vectors, steadied by that of its track."""
        blends = []
        for vector in self.identifying(wanted):
            of_track = (self._tracks.vectors @ vector)[self._track_of_face]
            blends.append((1 - TRACK_WEIGHT) * self._tracks.similarities(vector) + TRACK_WEIGHT * of_track)
        return np.asarray(np.max(blends, axis=0))

    def _drawn_towards(self, vector: Array, tracks: list[int]) -> Array:
        """The vector moved towards these tracks, less any in shots judged wrong. With none, it is returned itself."""
        seeds = np.unique(np.array(tracks, int))
        seeds = seeds[~np.isin(self._tracks.tracks["shot"][seeds], self.context.wrong)]
        if not len(seeds):
            return vector
        return unit(vector + SEED_WEIGHT * len(seeds) / (len(seeds) + 1) * unit(self._tracks.vectors[seeds].mean(0)))

    def _seed_tracks(self, wanted: Array) -> list[int]:
        """The tracks of the one person most like the examples, if like enough. A second may be a look-alike."""
        cast = self.context.cast
        similarity = cast.centres @ self.identifying(wanted)
        with_bonus = similarity + SIZE_BONUS * np.log1p(np.bincount(cast.people))
        offers = np.where(similarity >= SEED_FACTOR * self.threshold, with_bonus, -1)
        return np.flatnonzero(cast.people == offers.argmax()).tolist() if offers.max() > 0 else []

    def _best_tracks_in(self, shots: Sequence[int], scores: Array) -> list[int]:
        """In each of these shots that has a face, the track that was the hit."""
        spans = [self._tracks.units.of_shot(shot) for shot in shots]
        return [self._track_of_face[own.start + scores[own].argmax()] for own in spans if own.stop > own.start]

    def _less_wrong(self, scores: Array) -> Array:
        """A face that is nearer to a wrong hit than to the target loses half the difference."""
        tracks = self._best_tracks_in(self.context.wrong, scores)
        if not tracks:
            return scores
        excess = (self._similarity(self._tracks.vectors[tracks]) - scores).clip(0)
        return np.asarray(scores - excess / 2)
