"""Who each track is, once the user's verdicts are laid over the clusters."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from shotseek.common.arrays import Array, best_in_group, ordinals, unit
from shotseek.common.boxes import paired_overlaps
from shotseek.common.errors import ShotseekError
from shotseek.common.text import folded
from shotseek.indexer.channels.table import identity_channel
from shotseek.indexer.clustering.problem import cluster_means
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.edits import Anchor, Edits

ANCHOR_REACH, ANCHOR_OVERLAP = 0.25, 0.3  # seconds, and intersection over union: a new detector's box still fits
TIMELINE = 1e7  # seconds given to each video, when all are laid end to end to be searched at once
CHUNK = 1024


class Cast:
    """People are numbered: the verdicts first, then the clusters that no verdict touches."""

    def __init__(self, index: Snapshot, edits: Edits) -> None:
        self.index = index
        self.verdicts = list(edits.verdicts)
        self._edits = edits
        edits.link_all(index.manifest.sources)

    @cached_property
    def vectors(self) -> Array:
        return identity_channel(self.index.manifest.settings).track_vectors(self.index)

    @cached_property
    def anchored(self) -> Array:
        """Each track's verdict, or -1."""
        verdict_of = np.full(len(self.index.clusters), -1)
        anchors, tracks = self.locate([anchor for verdict in self.verdicts for anchor in verdict.anchors])
        verdict_of[tracks] = np.repeat(range(len(self.verdicts)), [len(each.anchors) for each in self.verdicts])[
            anchors
        ]
        return verdict_of

    @cached_property
    def people(self) -> Array:
        """Each track's person. A track without a verdict follows the most alike one that has, in its cluster."""
        clusters, fixed = self.index.clusters, self.anchored >= 0
        people = np.where(fixed, self.anchored, clusters + len(self.verdicts))
        for cluster in np.intersect1d(clusters[fixed], clusters[~fixed]):
            leaders, followers = (np.flatnonzero((clusters == cluster) & side) for side in (fixed, ~fixed))
            for chunk in (followers[at : at + CHUNK] for at in range(0, len(followers), CHUNK)):
                people[chunk] = people[leaders[(self.vectors[chunk] @ self.vectors[leaders].T).argmax(1)]]
        return people

    @cached_property
    def centres(self) -> Array:
        """(people, d): the mean of each person's tracks, at length 1."""
        return unit(cluster_means(self.vectors, self.people))

    @cached_property
    def portraits(self) -> dict[int, int]:
        """Each person's track with the best face."""
        catalogue = self.index.catalogue
        tracks = best_in_group(self.people, catalogue.faces["quality"][catalogue.best_faces])
        return dict(zip(self.people[tracks].tolist(), tracks.tolist(), strict=True))

    @cached_property
    def _ordinals(self) -> Array:
        return ordinals(self.index.catalogue.tracks["shot"])

    def track_id(self, track: int) -> str:
        catalogue = self.index.catalogue
        return f"{catalogue.shots['id'][catalogue.tracks['shot'][track]].decode()}.{self._ordinals[track]}"

    def name(self, person: int) -> str | None:
        return self.verdicts[person].name if person < len(self.verdicts) else None

    def label(self, person: int) -> str:
        """The name, or else the id of one of the person's tracks, any of which stands for them."""
        return self.name(person) or self.track_id(self.portraits[person])

    def named(self, name: str) -> int | None:
        wanted = folded(" ".join(name.split()))
        return next((at for at, each in enumerate(self.verdicts) if each.name and folded(each.name) == wanted), None)

    def find_track(self, track_id: str) -> int | None:
        shot, _, ordinal = track_id.rpartition(".")
        tracks = np.flatnonzero(self.index.catalogue.tracks["shot"] == self.index.shot_numbers.get(shot, -1))
        return {str(number): int(track) for number, track in enumerate(tracks, 1)}.get(ordinal)

    def track(self, track_id: str) -> int:
        if (track := self.find_track(track_id)) is None:
            raise ShotseekError(f"the index has no track {track_id!r}: `shotseek people tracks` lists them")
        return track

    def person(self, label: str) -> int:
        if (person := self.named(label)) is not None:
            return person
        if (track := self.find_track(label)) is None:
            raise ShotseekError(f"the index has no person {label!r}: `shotseek people list` shows who is there")
        return int(self.people[track])

    def anchor(self, track: int) -> Anchor:
        catalogue = self.index.catalogue
        face, source = catalogue.best_faces[track], self.index.source_of(catalogue.tracks["shot"][track])
        values = [catalogue.faces["time"][face], *catalogue.faces["box"][face]]
        return Anchor(source.lineage, *(round(float(value), 5) for value in values))

    def locate(self, anchors: Sequence[Anchor]) -> tuple[Array, Array]:
        """Pairs of an anchor's place in the list and the track that it falls on: one in each copy of its footage."""
        if not anchors:
            return np.empty(0, int), np.empty(0, int)
        starts, moments, order = self._timeline
        wanted = np.array([starts.get(self._edits.original(each.lineage), -TIMELINE) + each.time for each in anchors])
        firsts, lasts = np.searchsorted(moments, [wanted - ANCHOR_REACH, wanted + ANCHOR_REACH])
        which = np.repeat(np.arange(len(anchors)), lasts - firsts)
        near = firsts[which] + ordinals(which) - 1
        sightings = self.index.catalogue.sightings
        overlap = paired_overlaps(np.array([anchor[2:] for anchor in anchors])[which], sightings["box"][order[near]])
        fit, best = overlap - abs(moments[near] - wanted[which]), np.full(len(anchors), -np.inf)
        np.maximum.at(best, which, fit)
        chosen = (fit == best[which]) & (overlap >= ANCHOR_OVERLAP)
        return which[chosen], sightings["track"][order[near[chosen]]]

    @cached_property
    def _timeline(self) -> tuple[dict[str, float], Array, Array]:
        """Where each footage starts, all sightings' moments in order, and their rows."""
        catalogue, sources = self.index.catalogue, self.index.sources
        footage = {stem: self._edits.original(source.fingerprint) for stem, source in sources.items()}
        starts = {original: number * TIMELINE for number, original in enumerate(footage.values())}
        of_shot = np.array([starts[footage[stem.decode()]] for stem in catalogue.shots["stem"].tolist()])
        moments = of_shot[catalogue.tracks["shot"][catalogue.sightings["track"]]] + catalogue.sightings["time"]
        order = moments.argsort(kind="stable")
        return starts, moments[order], order
