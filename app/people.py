"""The people of an index. A person is given by their name, or by the id of any of their tracks."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, first_of_each
from shotseek.common.errors import ShotseekError
from shotseek.common.stretches import Stretches
from shotseek.eval.clustering import ClusterScores, score_clusters
from shotseek.eval.face_labels import SeenTrack, label_tracks
from shotseek.indexer.maintenance import recluster
from shotseek.indexer.people import corrections
from shotseek.indexer.people.cast import Cast
from shotseek.indexer.storage.tables import select
from shotseek.paths import AnyPath, path_list
from shotseek.records import Appearance, Person, Track, shot_record
from shotseek.search.session import Session

BRIEF = 3.0
"""Seconds."""
CLEAR_FACE = 0.25
"""The quality of a face by which a viewer could tell who it is."""
SAME_APPEARANCE = 1.0
"""A person who is out of sight for no more seconds than this has not left."""


class People:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.index_folder = session.store.folder

    def ranked(self, top: int | None = None, within: AnyPath | Iterable[AnyPath] = ()) -> list[Person]:
        """The cast, by screen time, then by number of shots, with the minor people after all others.

        `within` counts only what some files or folders show.
        """
        cast = self._session.current().cast
        is_counted = _tracks_within(cast, within)
        people = cast.people[is_counted]
        count = cast.people.max(initial=-1) + 1
        seconds = np.bincount(people, cast.tracks.screen_times[is_counted], count)
        track_counts = np.bincount(people, minlength=count)
        one_a_shot = first_of_each(people.astype(np.int64) << 32 | cast.tracks.tracks["shot"][is_counted])
        shot_counts = np.bincount(people[one_a_shot], minlength=count)
        best_quality = np.zeros(count)
        np.maximum.at(best_quality, cast.people, cast.tracks.best_quality)
        is_minor = ((shot_counts < 2) & (seconds < BRIEF)) | (best_quality < CLEAR_FACE)
        is_minor[: len(cast.verdicts)] = False  # the user has named or corrected these
        order = [person for person in np.lexsort((-shot_counts, -seconds, is_minor)).tolist() if track_counts[person]]
        return [
            Person(
                person=cast.label(person),
                name=cast.name(person),
                seconds=float(seconds[person]),
                shots=int(shot_counts[person]),
                tracks=int(track_counts[person]),
                portrait=cast.track_id(cast.portraits[person]),
                minor=bool(is_minor[person]),
            )
            for person in order[:top]
        ]

    def appearances(self, within: AnyPath | Iterable[AnyPath] = ()) -> list[Appearance]:
        """Everyone's, in order of path and time. In a still, one starts and ends at 0."""
        cast = self._session.current().cast
        seen = cast.tracks.stretches
        seen = select(seen, _tracks_within(cast, within)[seen["track"]])
        stems, file_of_shot = np.unique(cast.index.catalogue.shots["stem"], return_inverse=True)
        groups = (
            cast.people[seen["track"]].astype(np.int64) * len(stems)
            + file_of_shot[cast.tracks.tracks["shot"][seen["track"]]]
        )
        joined = Stretches(groups, seen["start"], seen["end"]).joined(SAME_APPEARANCE)
        found = []
        for group, start, end in zip(*(column.tolist() for column in joined), strict=True):
            person, file = divmod(group, len(stems))
            found.append(Appearance(cast.label(person), cast.index.sources[stems[file].decode()].file, start, end))
        return sorted(found, key=lambda each: (str(each.path), each.start))

    def tracks(self, person: str | None = None) -> list[Track]:
        """Everyone's tracks, or one person's."""
        cast = self._session.current().cast
        numbers = np.arange(len(cast.people)) if person is None else np.flatnonzero(cast.people == cast.person(person))
        return [_track_record(cast, track) for track in numbers.tolist()]

    def face(self, track: str) -> bytes:
        """A JPEG of the track's best face."""
        cast = self._session.current().cast
        return cast.tracks.crops([cast.track(track)])[0]

    def name(self, person: str, name: str) -> None:
        """Giving a name that someone has already merges the two."""
        corrections.name(self._session.current().index, person, name)

    def merge(self, *people: str) -> None:
        """Make one person of several. The first name among them is kept."""
        corrections.merge(self._session.current().index, people)

    def split(self, *tracks: str) -> None:
        """Take tracks from their people, to be one new person."""
        corrections.split(self._session.current().index, tracks)

    def cluster(self, method: str = "c1c", people: int | None = None) -> None:
        """Cluster all tracks anew. Names and corrections stay. `people` is for methods that must be told how many."""
        recluster(self._session.store, method, people)

    def score(self, labels: AnyPath) -> ClusterScores:
        """Score the people found against labelled faces. Tracks without a label are left out."""
        cast = self._session.current().cast
        truth = label_tracks(Path(labels), _seen_tracks(cast))
        labelled = [track for track, person in enumerate(truth) if person is not None]
        if not labelled:
            raise ShotseekError(f"no label in {labels} falls on a track: check that it is for this collection")
        seconds = cast.tracks.screen_times[labelled]
        durations = np.where(seconds > 0, seconds, 1)  # a still counts as a second
        return score_clusters([str(truth[at]) for at in labelled], cast.people[labelled].tolist(), durations.tolist())


def _tracks_within(cast: Cast, within: AnyPath | Iterable[AnyPath]) -> Array:
    """(tracks,) bool."""
    return np.asarray(cast.index.shots_of(cast.index.sources_within(path_list(within)))[cast.tracks.tracks["shot"]])


def _track_record(cast: Cast, track: int) -> Track:
    tracks = cast.tracks.tracks
    faces = cast.tracks.faces
    best_face = cast.tracks.best_faces[track]
    shot = shot_record(cast.index, tracks["shot"][track])
    return Track(
        track=cast.track_id(track),
        person=cast.label(int(cast.people[track])),
        shot=shot.shot,
        path=shot.path,
        start=float(tracks["start"][track]),
        end=float(tracks["end"][track]),
        box=cast.index.source_of(tracks["shot"][track]).in_pixels(faces["box"][best_face].tolist()),
        time=float(faces["time"][best_face]),
    )


def _seen_tracks(cast: Cast) -> list[SeenTrack]:
    sightings = cast.tracks.sightings
    edges = np.searchsorted(sightings["track"], np.arange(len(cast.people) + 1))
    seen = []
    for shot_number, first, stop in zip(cast.tracks.tracks["shot"], edges, edges[1:], strict=False):
        source = cast.index.source_of(shot_number)
        shot = shot_record(cast.index, shot_number)
        size = source.width, source.height
        boxes = sightings["box"][first:stop] * max(size)
        seen.append(SeenTrack(shot.path.name, shot.shot, sightings["time"][first:stop], boxes, size))
    return seen
