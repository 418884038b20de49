"""The awkward files of the outside data give the results that their README asks for."""

import pytest

from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import read_picture
from shotseek.indexer.media.video import decode, frame_at, probe
from shotseek.indexer.shots.cuts import find_cuts
from tests.clips import difference

USUAL = {"size": (320, 240), "frames": 100, "seconds": 4, "cuts": [], "damage": []}
UNUSUAL = {
    "base.mp4": {},
    "bframes.avi": {},
    "black.mp4": {"frames": 25, "seconds": 1},
    "dissolve.mp4": {"frames": 150, "seconds": 6, "cuts": [2.5]},
    "flash.mp4": {},
    "flip.mp4": {},
    "half.mkv": {"frames": 50, "seconds": 2, "damage": ["cut"]},
    "half.mp4": {"frames": 50, "seconds": 2, "damage": ["cut"]},
    "hdr.mp4": {},
    "hole.mp4": {"frames": 95, "damage": ["damaged"]},
    "inter.mp4": {"frames": 50, "seconds": 2},
    "nosar.webm": {},
    "offset.ts": {},
    "one.mp4": {"frames": 1, "seconds": 0},
    "opengop.ts": {},
    "raw.h264": {},
    "resize.ts": {"frames": 125, "seconds": 5},
    "rot.mp4": {"size": (240, 320)},
    "sar.mp4": {"size": (1024, 576), "frames": 25, "seconds": 1},
    "sar_container.mkv": {"size": (427, 240)},
    "tag.avi": {},
    "vfr.mp4": {"frames": 110, "cuts": [2]},
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_video(shared, name):
    video, damage = probe(shared / "awkward" / name), []
    frames = list(decode(video, damage=damage))
    assert {
        "size": frames[-1].picture().shape[1::-1],
        "frames": len(frames),
        "seconds": round(video.duration, 1),
        "cuts": [round(time, 1) for time in find_cuts((frame.time, frame.glimpse) for frame in frames)],
        "damage": [note.split()[0] for note in damage],
    } == USUAL | UNUSUAL[name]


@pytest.mark.parametrize("name", ["offset.ts", "opengop.ts", "raw.h264", "bframes.avi", "resize.ts"])
def test_a_moment_is_the_same_frame_as_in_the_plain_file(shared, name):
    plain = [frame.picture() for frame in decode(probe(shared / "awkward/base.mp4"))]
    for number in 13, 49, 77:
        picture = frame_at(shared / "awkward" / name, number / 25)
        assert min(range(100), key=lambda other: difference(plain[other], picture)) == number


@pytest.mark.parametrize("name", ["nomoov.mp4", "song.mp4"])
def test_refused(shared, name):
    with pytest.raises(ShotseekError):
        probe(shared / "awkward" / name)


def test_exif(shared):
    assert read_picture(shared / "awkward/exif.jpg").shape == (320, 240, 3)
