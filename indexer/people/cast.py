"""Who each track is, once the user's verdicts are laid over the clusters."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array, best_in_group, ordinals, unit
from shotseek.common.boxes import paired_overlaps
from shotseek.common.errors import ShotseekError
from shotseek.common.text import folded
from shotseek.indexer.clustering.problem import cluster_means
from shotseek.indexer.people.tracks import face_tracks
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.edits import Anchor, Edits

ANCHOR_REACH = 0.25
"""The seconds by which a sighting may miss an anchor."""
ANCHOR_OVERLAP = 0.3
"""The least intersection over union of their boxes. Another detector's box for the same face still has that."""
FOOTAGE_SPACING = 1e7
"""The seconds given to each video, when all are laid end to end to be searched at once."""
CHUNK = 1024
"""So many tracks are compared with a cluster's anchored ones at a time."""


class _Timeline(NamedTuple):
    """All footage end to end, with each copy of some footage in the same place."""

    starts: dict[str, float]
    """By the footage's original fingerprint."""
    moments: Array
    """Of all sightings, rising."""
    sightings: Array
    """The number of the sighting at each moment."""


class Cast:
    """People are numbered: the verdicts first, then the clusters that no verdict touches."""

    def __init__(self, index: Snapshot, edits: Edits) -> None:
        self.index = index
        self.tracks = face_tracks(index)
        self.verdicts = list(edits.verdicts)
        self.edits = edits
        edits.link_all(index.manifest.sources)

    @cached_property
    def anchored(self) -> Array:
        """Each track's verdict, or -1."""
        anchors = [anchor for verdict in self.verdicts for anchor in verdict.anchors]
        verdict_of_anchor = np.repeat(range(len(self.verdicts)), [len(verdict.anchors) for verdict in self.verdicts])
        found, tracks = self.locate(anchors)
        verdict_of_track = np.full(len(self.tracks), -1)
        verdict_of_track[tracks] = verdict_of_anchor[found]
        return verdict_of_track

    @cached_property
    def people(self) -> Array:
        """Each track's person. A track without a verdict follows the most alike one that has, in its cluster."""
        clusters = self.tracks.clusters
        is_anchored = self.anchored >= 0
        people = np.where(is_anchored, self.anchored, clusters + len(self.verdicts))
        for cluster in np.intersect1d(clusters[is_anchored], clusters[~is_anchored]):
            leaders = np.flatnonzero((clusters == cluster) & is_anchored)
            followers = np.flatnonzero((clusters == cluster) & ~is_anchored)
            for first in range(0, len(followers), CHUNK):
                chunk = followers[first : first + CHUNK]
                nearest = (self.tracks.vectors[chunk] @ self.tracks.vectors[leaders].T).argmax(axis=1)
                people[chunk] = people[leaders[nearest]]
        return people

    @cached_property
    def is_hidden(self) -> Array:
        """(tracks,) bool: those that the user has said are no faces."""
        return np.isin(self.people, [person for person, verdict in enumerate(self.verdicts) if verdict.hidden])

    @cached_property
    def dismissed(self) -> list[list[int]]:
        """The tracks of each dismissed suggestion whose faces are all in the index."""
        found, tracks = self.locate([anchor for anchors in self.edits.dismissed for anchor in anchors])
        track_of = dict(zip(found.tolist(), tracks.tolist(), strict=True))
        edges = np.cumsum([0, *map(len, self.edits.dismissed)]).tolist()
        groups = (range(first, stop) for first, stop in pairwise(edges))
        return [[track_of[at] for at in group] for group in groups if all(at in track_of for at in group)]

    def shots_together(self, people: Sequence[int]) -> Array:
        """The numbers of the shots in which two of these people are on screen at once."""
        pairs = self.tracks.together
        owners = self.people[pairs]
        is_theirs = np.isin(owners, people).all(axis=1) & (owners[:, 0] != owners[:, 1])
        return np.unique(self.tracks.tracks["shot"][pairs[is_theirs, 0]])

    @cached_property
    def centres(self) -> Array:
        """(people, d): the mean of each person's tracks, at length 1."""
        return unit(cluster_means(self.tracks.vectors, self.people))

    @cached_property
    def portraits(self) -> dict[int, int]:
        """Each person's track with the best face."""
        tracks = best_in_group(self.people, self.tracks.best_quality)
        return dict(zip(self.people[tracks].tolist(), tracks.tolist(), strict=True))

    def track_id(self, track: int) -> str:
        """Its shot's id, a dot, and its number within the shot."""
        shot = self.index.catalogue.shots["id"][self.tracks.tracks["shot"][track]]
        return f"{shot.decode()}.{self._numbers_in_shots[track]}"

    def name(self, person: int) -> str | None:
        return self.verdicts[person].name if person < len(self.verdicts) else None

    def label(self, person: int) -> str:
        """The name, or else the id of one of the person's tracks, any of which stands for them."""
        return self.name(person) or self.track_id(self.portraits[person])

    def named(self, name: str) -> int | None:
        wanted = folded(" ".join(name.split()))
        return next((at for at, each in enumerate(self.verdicts) if each.name and folded(each.name) == wanted), None)

    def find_track(self, track_id: str) -> int | None:
        shot, _, number = track_id.rpartition(".")
        tracks = np.flatnonzero(self.tracks.tracks["shot"] == self.index.shot_numbers.get(shot, -1))
        return {str(place): int(track) for place, track in enumerate(tracks, 1)}.get(number)

    def track(self, track_id: str) -> int:
        if (track := self.find_track(track_id)) is None:
            raise ShotseekError(f"the index has no track {track_id!r}: `shotseek people tracks` lists them")
        return track

    def person(self, label: str) -> int:
        """By their name, the id of any of their tracks, or a name that they had."""
        if (person := self.named(label)) is not None:
            return person
        if (track := self.find_track(label)) is not None:
            return int(self.people[track])
        for person, verdict in reversed(list(enumerate(self.verdicts))):
            if folded(" ".join(label.split())) in map(folded, verdict.former_names):
                return person
        raise ShotseekError(f"the index has no person {label!r}: `shotseek people list` shows who is there")

    def anchor(self, track: int) -> Anchor:
        """The place of the track's best face in its footage."""
        face = self.tracks.best_faces[track]
        source = self.index.source_of(self.tracks.tracks["shot"][track])
        values = [self.tracks.faces["time"][face], *self.tracks.faces["box"][face]]
        return Anchor(source.lineage, *(round(float(value), 5) for value in values))

    def locate(self, anchors: Sequence[Anchor]) -> tuple[Array, Array]:
        """Pairs of an anchor's place in the list and the track that it falls on: one in each copy of its footage."""
        if not anchors:
            return np.empty(0, int), np.empty(0, int)
        timeline = self._timeline
        starts = [timeline.starts.get(self.edits.original(anchor.lineage), -FOOTAGE_SPACING) for anchor in anchors]
        wanted = np.array(starts) + [anchor.time for anchor in anchors]
        # A row for each anchor and each sighting within its reach.
        firsts, stops = np.searchsorted(timeline.moments, [wanted - ANCHOR_REACH, wanted + ANCHOR_REACH])
        anchor_of = np.repeat(np.arange(len(anchors)), stops - firsts)
        places = firsts[anchor_of] + ordinals(anchor_of) - 1
        sighting_of = timeline.sightings[places]
        boxes = np.array([(anchor.x, anchor.y, anchor.w, anchor.h) for anchor in anchors])
        overlap = paired_overlaps(boxes[anchor_of], self.tracks.sightings["box"][sighting_of])
        fit = overlap - abs(timeline.moments[places] - wanted[anchor_of])
        best_fit = np.full(len(anchors), -np.inf)
        np.maximum.at(best_fit, anchor_of, fit)
        chosen = (fit == best_fit[anchor_of]) & (overlap >= ANCHOR_OVERLAP)
        return anchor_of[chosen], self.tracks.sightings["track"][sighting_of[chosen]]

    @cached_property
    def _numbers_in_shots(self) -> Array:
        return ordinals(self.tracks.tracks["shot"])

    @cached_property
    def _timeline(self) -> _Timeline:
        footage = {stem: self.edits.original(source.fingerprint) for stem, source in self.index.sources.items()}
        starts = {original: number * FOOTAGE_SPACING for number, original in enumerate(footage.values())}
        shot_starts = np.array([starts[footage[stem.decode()]] for stem in self.index.catalogue.shots["stem"].tolist()])
        sightings = self.tracks.sightings
        moments = shot_starts[self.tracks.tracks["shot"][sightings["track"]]] + sightings["time"]
        order = moments.argsort(kind="stable")
        return _Timeline(starts, moments[order], order)
