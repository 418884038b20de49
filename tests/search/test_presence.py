"""In and out points, and who is in which programme."""

import csv
import io
import json

import cv2
import numpy as np
import pytest
from skimage import data

from shotseek import Index, Target
from shotseek.common.stretches import Stretches
from tests.archives import build
from tests.clips import scene, write_video

RATE = 10
FACE = cv2.resize(data.astronaut()[20:240, 130:330, ::-1], (100, 110), interpolation=cv2.INTER_AREA)
COVER = cv2.resize(data.coffee()[..., ::-1], (210, 140), interpolation=cv2.INTER_AREA)


def programme(path, seconds, face, cover):
    """One shot, in which the face and the cover are seen between these seconds."""
    frames = []
    for time in np.arange(seconds * RATE) / RATE:
        frame = scene(3, (640, 360))
        if face[0] <= time < face[1]:
            frame[40:150, 60 + int(time) : 160 + int(time)] = FACE
        if cover[0] <= time < cover[1]:
            frame[180:320, 380:590] = COVER
        frames.append(frame)
    write_video(path, frames, rate=RATE)


@pytest.fixture(scope="module")
def index(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("presence")
    programme(folder / "long.mp4", 21, face=(8, 11), cover=(10, 16))
    programme(folder / "short.mp4", 4, face=(0, 4), cover=(0, 0))
    build(folder, folder / "index", profile="default")
    return Index(folder / "index")


def long_hit(index, *targets):
    (hit,) = index.find(*targets, within=index.folder.with_name("long.mp4"))
    assert (hit.start, hit.end) == (0, pytest.approx(21))
    assert hit.in_ <= hit.time <= hit.out
    return hit.in_, hit.out


def test_a_hit_says_when_its_target_is_on_screen(index):
    person, thing = Target(data.astronaut(), "person"), Target(data.coffee(), "object")
    assert long_hit(index, person) == pytest.approx((8, 11), abs=0.6)
    assert long_hit(index, thing) == pytest.approx((10, 16), abs=1.1)
    assert long_hit(index, person, thing) == pytest.approx((10, 11), abs=1.1)


def test_the_cast_of_one_programme(index, cli, tmp_path):
    options = ["people", "list", "--index", index.folder, "--in", index.folder.with_name("long.mp4")]
    (person,) = map(json.loads, cli(*options, "--json").stdout.splitlines())
    assert person["seconds"] == pytest.approx(3, abs=0.7)
    assert [(each["start"], each["end"]) for each in person["appearances"]] == [pytest.approx((8, 11), abs=0.6)]
    assert index.people.ranked()[0].seconds == pytest.approx(7, abs=1)

    (row,) = csv.DictReader(io.StringIO(cli(*options, "--csv").stdout))
    assert (row["person"], row["appearances"]) == (person["person"], "1")
    assert "long.mp4 0:0" in cli(*options, "--timeline", tmp_path / "cast.png").stdout
    picture = cv2.imread(str(tmp_path / "cast.png")).astype(int)
    is_green = (picture[..., 1] - picture[..., 0] > 50) & (picture[..., 1] - picture[..., 2] > 50)
    assert is_green.any(0).sum() / 1200 == pytest.approx(3 / 21, abs=0.04)


def test_joined_stretches_cover_what_their_parts_do():
    random = np.random.default_rng(0)
    for count in (1, 2, 5, 40):
        starts = random.integers(0, 60, count)
        parts = Stretches(random.integers(0, 3, count), starts, starts + random.integers(1, 9, count))
        joined = parts.joined(0)

        def covered(stretches):
            return [(group, second) for group, *span in zip(*stretches, strict=True) for second in range(*span)]

        assert covered(joined) == sorted(set(covered(parts)))
