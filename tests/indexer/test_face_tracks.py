import cv2
import numpy as np
from skimage import data

import shotseek
from shotseek.common.boxes import Box
from shotseek.features.faces.face import TEMPLATE, Face
from shotseek.features.faces.selection.poses import new_poses
from shotseek.features.faces.selection.selector import Candidate
from shotseek.indexer.clustering.c1c import c1c
from shotseek.indexer.clustering.problem import Problem
from shotseek.indexer.extractors.faces.describing import DescribedFace, DescribedTrack, join_pieces, split_at_jumps
from shotseek.indexer.structure.takes import Sample, Take
from tests.archives import build, film
from tests.clips import scene, write_video

PORTRAIT = np.ascontiguousarray(data.astronaut()[20:240, 130:320, ::-1])
ANN, BOB = np.eye(2, dtype=np.float16)
TAKE = Take(0, 20, True, samples=[Sample(float(at), None) for at in range(20)])


def track(people, x=0, quality=0.5):
    """`people` gives the embedding at each sample."""
    faces = [
        DescribedFace(Candidate(float(at), None, None), quality, {"embedding": {"vector": vector[None]}})
        for at, vector in people.items()
    ]
    return DescribedTrack({at: Box(x, 0, 10, 10) for at in range(min(people), max(people) + 1)}, faces)


def spans(tracks):
    return sorted(list(each.boxes) for each in tracks)


def test_a_track_that_jumps_to_someone_else_is_split_unless_the_faces_are_too_poor_to_tell():
    people = {0: ANN, 2: ANN, 5: BOB}
    assert spans(split_at_jumps(track(people), TAKE)) == [[0, 1, 2, 3], [4, 5]]
    assert spans(split_at_jumps(track(people, quality=0.1), TAKE)) == [[0, 1, 2, 3, 4, 5]]


def test_one_persons_pieces_are_joined_but_not_a_twin_on_screen_with_them():
    pieces = [track({0: ANN, 1: ANN}), track({5: ANN}), track({8: BOB}), track({1: ANN, 5: ANN}, x=50)]
    assert spans(join_pieces(pieces)) == [[0, 1, 5], [1, 2, 3, 4, 5], [8]]


def test_poor_faces_join_a_clear_one_but_make_no_person_among_themselves():
    vectors = np.linalg.cholesky(np.eye(40) * 0.3 + np.kron(np.eye(20), np.full((2, 2), 0.7))).astype(np.float32)
    quality = np.tile([0.1, 0.1, 0.1, 0.6], 10)
    labels = c1c(Problem(vectors, np.empty((0, 2), int), 0.363, None, quality=quality))
    assert (labels[::2] == labels[1::2]).tolist() == [False, True] * 10


def before_backdrop(seed):
    picture = scene(seed, (640, 360)).copy()
    picture[60:280, 200:390] = PORTRAIT
    return picture


def test_a_track_stops_at_a_cut_inside_a_listed_shot(tmp_path):
    write_video(tmp_path / "talk.mp4", [before_backdrop(1)] * 30 + [before_backdrop(2)] * 30)
    (tmp_path / "talk.msb").write_text("0 59\n")
    build(tmp_path / "talk.mp4", tmp_path / "index", shots=tmp_path / "talk.msb")
    index = shotseek.Index(tmp_path / "index")
    tracks = [each for each in index.people.tracks() if each.box.w > 60]
    assert len(index.shots()) == 1
    assert [(round(each.start, 2), round(each.end, 2)) for each in tracks] == [(0, 1.0), (1.2, 2.2)]


def test_the_first_faces_of_a_much_larger_index_can_be_found(tmp_path):
    film(tmp_path / "media/hills.mp4", *range(10, 22))
    build(tmp_path / "media", tmp_path / "index")
    index = shotseek.Index(tmp_path / "index")
    assert not index.people.tracks()
    cv2.imwrite(tmp_path / "face.png", PORTRAIT)
    assert "classic-face" not in index.find(tmp_path / "face.png", type="person")[0].channels
    cv2.imwrite(tmp_path / "media/portrait.png", PORTRAIT)
    build(tmp_path / "media", tmp_path / "index")
    best = index.find(tmp_path / "face.png", type="person")[0]
    assert (best.shot, "classic-face" in best.channels) == ("portrait", True)


def test_a_picture_that_stands_still_is_described_once_however_long(tmp_path, monkeypatch):
    monkeypatch.setattr("shotseek.indexer.building.spans.FEW_SEGMENTS", 1)
    write_video(tmp_path / "still.mp4", [before_backdrop(1)] * 200, rate=5, options={"g": "250"})
    build(tmp_path / "still.mp4", tmp_path / "index")
    index = shotseek.Index(tmp_path / "index")
    assert [(each.start, round(each.end)) for each in index.people.tracks() if each.box.w > 60] == [(0, 40)]
    assert index.info().keyframes == 1


def test_only_faces_that_add_a_pose_are_kept_and_of_twins_the_better():
    crop, face = cv2.resize(PORTRAIT, (112, 112)), Face(Box(0, 0, 90, 90), 0.9, TEMPLATE)
    crops = [cv2.GaussianBlur(crop, (0, 0), 2), np.roll(crop, 14, 1), crop]
    assert [each.time for each in new_poses([Candidate(at, face, each) for at, each in enumerate(crops)])] == [1, 2]
