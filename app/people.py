"""The people of an index. A person is given by their name, or by the id of any of their tracks."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import TYPE_CHECKING

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.common.stretches import Stretches
from shotseek.eval.face_labels import SeenTrack, label_tracks
from shotseek.indexer.extractors.faces.channels import Identity
from shotseek.indexer.maintenance import recluster
from shotseek.indexer.people import corrections
from shotseek.indexer.people.cast import Cast
from shotseek.indexer.people.suggestions import doubtful_tracks, likely_merges
from shotseek.indexer.storage import journal
from shotseek.indexer.storage.journal import Edit
from shotseek.indexer.storage.tables import select
from shotseek.paths import AnyPath, path_list
from shotseek.records import Appearance, Person, Suggestion, Track, shot_record
from shotseek.screen_time import Tally
from shotseek.search.session import Session

if TYPE_CHECKING:
    from shotseek.eval.clustering import ClusterScores

SAME_APPEARANCE = 1.0
"""A person who is out of sight for no more seconds than this has not left."""


class People:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.index_folder = session.store.folder

    def ranked(
        self, top: int | None = None, within: AnyPath | Iterable[AnyPath] = (), *, hidden: bool = False
    ) -> list[Person]:
        """The cast, by screen time, then by number of shots, with the minor people after all others.

        `within` counts only what some files or folders show. With `hidden`, hidden people are there too.
        """
        cast = self._session.current().cast
        tally = Tally(cast, _tracks_within(cast, within) & (hidden | ~cast.is_hidden))
        return [tally.record(person) for person in tally.order[:top].tolist()]

    def person(self, *labels: str) -> Person:
        """The one whom most of these names or tracks stand for. Those that the index does not have are passed over."""
        cast = self._session.current().cast
        found = []
        for label in labels:
            with suppress(ShotseekError):
                found.append(cast.person(label))
        number = mode(found) if found else cast.person(labels[-1])
        if number not in cast.portraits:
            raise ShotseekError(f"{cast.name(number)} has no face in the index now")
        return Tally(cast, cast.people == number).record(number)

    def together(self, *people: str) -> list[str]:
        """The shots in which two of these people are on screen at once, so that they are hardly one person."""
        cast = self._session.current().cast
        shots = cast.shots_together([cast.person(person) for person in people])
        return [shot.decode() for shot in cast.index.catalogue.shots["id"][shots].tolist()]

    def suggestions(self, top: int = 50) -> list[Suggestion]:
        """Likely merges, then doubtful faces: up to `top` of each. Act on one with `merge`, `split` or `dismiss`."""
        state = self._session.current()
        cast = state.cast
        channel = state.channels.get(cast.tracks.channel)
        if not isinstance(channel, Identity) or not len(cast.tracks):
            return []
        vectors = channel.identifying(cast.tracks.vectors, state.index)
        record = Tally(cast, ~cast.is_hidden).record
        pairs = (map(record, pair) for pair in islice(likely_merges(cast, vectors, channel.threshold), top))
        merges = [Suggestion("merge", person, other.portrait, other) for person, other in pairs]
        doubts = doubtful_tracks(cast, vectors, channel.threshold)[:top]
        return merges + [Suggestion("doubt", record(int(cast.people[each])), cast.track_id(each)) for each in doubts]

    def appearances(self, within: AnyPath | Iterable[AnyPath] = ()) -> list[Appearance]:
        """Everyone's, in order of path and time. In a still, one starts and ends at 0."""
        cast = self._session.current().cast
        seen = cast.tracks.stretches
        seen = select(seen, (_tracks_within(cast, within) & ~cast.is_hidden)[seen["track"]])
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

    def tracks(self, person: str | None = None, top: int | None = None) -> list[Track]:
        """Everyone's tracks, or one person's. With `top`, only the first so many."""
        cast = self._session.current().cast
        numbers = np.arange(len(cast.people)) if person is None else np.flatnonzero(cast.people == cast.person(person))
        return [_track_record(cast, track) for track in numbers[:top].tolist()]

    def face(self, track: str) -> bytes:
        """A JPEG of the track's best face."""
        cast = self._session.current().cast
        return cast.tracks.crops([cast.track(track)])[0]

    def name(self, person: str, name: str, *, merge: bool = False) -> Edit:
        """A name that someone else has is refused, unless the two are to `merge`."""
        return corrections.name(self._session.current().index, person, name, merge=merge)

    def unname(self, person: str) -> Edit:
        return corrections.unname(self._session.current().index, person)

    def hide(self, person: str, *, hidden: bool = True) -> Edit:
        """Leave what is no face out of the cast and of searches for faces, or bring it back."""
        return corrections.hide(self._session.current().index, person, hidden=hidden)

    def merge(self, *people: str) -> Edit:
        """Make one person of several. The first name among them is kept."""
        return corrections.merge(self._session.current().index, people)

    def split(self, *tracks: str) -> Edit:
        """Take tracks from their people, to be one new person."""
        return corrections.split(self._session.current().index, tracks)

    def dismiss(self, *tracks: str) -> Edit:
        """Reject a suggestion for good: say that two tracks are of different people, or that one is its person's."""
        return corrections.dismiss(self._session.current().index, tracks)

    def last_edit(self) -> Edit | None:
        """The one that `undo` would take back."""
        return journal.last_edit(self._session.store, self._session.current().cast.edits)

    def undo(self, edit: str | None = None) -> Edit:
        """Take back the last edit. If an `edit`'s id is given, it must be that one."""
        return journal.undo(self._session.store, edit)

    def cluster(self, method: str = "c1c", people: int | None = None) -> None:
        """Cluster all tracks anew. Names and corrections stay. `people` is for methods that must be told how many."""
        recluster(self._session.store, method, people)

    def score(self, labels: AnyPath) -> "ClusterScores":
        """Score the people found against labelled faces. Tracks without a label are left out."""
        from shotseek.eval.clustering import score_clusters  # it brings SciPy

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
