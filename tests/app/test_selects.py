"""Edit lists and clips, checked against videos whose frames carry their numbers."""

import csv
import io
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlparse

import av
import opentimelineio as otio
import pytest

from shotseek import Index, ShotseekError
from shotseek.exports import Select, hits_csv, write_clips, write_edit_list
from tests.archives import build, still
from tests.clips import beep, number_of, numbered, write_video

FRAMES = 120
FIRST, STOP = 37, 83


class Reel(NamedTuple):
    rate: Fraction
    timecode: str | None
    origin: int
    """The number of its first frame, from midnight."""
    points: str
    """The time codes of `FIRST` and `STOP`, worked out by hand."""


REELS = {
    "film": Reel(Fraction(24000, 1001), "01:00:00:00", 86_400, "01:00:01:13 01:00:03:11"),
    "pal": Reel(Fraction(25), "10:00:00:00", 900_000, "10:00:01:12 10:00:03:08"),
    "drop": Reel(Fraction(30000, 1001), "00:00:58;00", 1740, "00:00:59;07 00:01:00;25"),
    "non-drop": Reel(Fraction(30000, 1001), "00:00:58:00", 1740, "00:00:59:07 00:01:00:23"),
    "phone & <é>": Reel(Fraction(50), None, 0, "00:00:00:37 00:00:01:33"),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("selects")
    (folder / "media").mkdir()
    for name, reel in REELS.items():
        tags = {"timecode": reel.timecode} if reel.timecode else {}
        sound = None if name == "film" else beep(float(FRAMES / reel.rate), 1.5)
        write_video(folder / f"media/{name}.mov", numbered(FRAMES), rate=reel.rate, tags=tags, sound=sound)
    write_video(folder / "media/odd.mov", numbered(FRAMES), rate=12)
    still(folder / "media/photo.png", 1)
    build(folder / "media", folder / "index")
    return Index(folder / "index")


def select_in(index, name, first=FIRST, stop=STOP):
    shot = next(shot for shot in index.shots() if shot.path.stem == name)
    rate = REELS[name].rate if name in REELS else 12
    return Select(shot.shot, float(first / rate), float(stop / rate))


def read_back(file, reel=None):
    if file.suffix != ".edl":
        return otio.adapters.read_from_file(str(file))
    # An EDL does not state its rate, and its adapter takes 29.97 to mean drop-frame.
    rate = float(reel.rate) if ";" in reel.points else round(reel.rate)
    return otio.adapters.read_from_file(str(file), rate=rate)


def frames_of(clip, reel):
    span = clip.source_range
    rate = span.start_time.rate
    return round(span.start_time.value) - reel.origin, round(
        span.end_time_exclusive().value_rescaled_to(rate)
    ) - reel.origin


@pytest.mark.parametrize("suffix", [".otio", ".edl", ".xml"])
@pytest.mark.parametrize("name", REELS)
def test_an_edit_list_names_the_right_frames_file_and_sound(index, tmp_path, name, suffix):
    out = tmp_path / f"selects{suffix}"
    write_edit_list(index, [select_in(index, name), select_in(index, name, 0, FRAMES), select_in(index, name)], out)
    timeline = read_back(out, REELS[name])
    clips = list(timeline.video_tracks()[0].find_clips())
    assert [frames_of(clip, REELS[name]) for clip in clips] == [(FIRST, STOP), (0, FRAMES), (FIRST, STOP)]
    assert Path(unquote(urlparse(clips[0].media_reference.target_url).path)).name == f"{name}.mov"
    sounds = [clip for track in timeline.audio_tracks() for clip in track.find_clips()]
    assert len(sounds) == (0 if name == "film" else 3)
    if suffix == ".edl":
        assert REELS[name].points in out.read_text()


@pytest.mark.parametrize("name", REELS)
def test_a_clip_starts_and_ends_on_those_frames(index, tmp_path, name):
    (file,) = write_clips(index, [select_in(index, name)], tmp_path / "clips")
    with av.open(file) as clip:
        assert len(clip.streams.audio) == (name != "film")
        assert clip.streams.video[0].guessed_rate == REELS[name].rate
        assert [number_of(frame.to_ndarray(format="bgr24")) for frame in clip.decode(video=0)] == [*range(FIRST, STOP)]


def test_handles_stop_at_the_ends_of_the_video(index, tmp_path):
    write_edit_list(index, [select_in(index, "pal", 30, 100)], tmp_path / "a.otio", handles=1)
    assert frames_of(read_back(tmp_path / "a.otio").find_clips()[0], REELS["pal"]) == (5, FRAMES)


@pytest.mark.parametrize("suffix", [".otio", ".xml"])
def test_each_clip_of_a_mixed_sequence_starts_on_its_own_frame(index, tmp_path, suffix):
    write_edit_list(index, [select_in(index, name) for name in REELS], tmp_path / f"a{suffix}")
    clips = read_back(tmp_path / f"a{suffix}").video_tracks()[0].find_clips()
    assert [frames_of(clip, reel) for clip, reel in zip(clips, REELS.values(), strict=True)] == [(FIRST, STOP)] * 5


@pytest.mark.parametrize(
    ("names", "file", "message"),
    [
        (["pal", "film"], "a.edl", "one frame rate, and these hits have 23.976 and 25"),
        (["drop", "non-drop"], "a.edl", "29.97 and 29.97 drop-frame"),
        (["odd"], "a.xml", "no time code for the 12 frames"),
        (["pal"] * 1000, "a.edl", "999 events"),
        (["photo"], "a.otio", "no hit in a video"),
        (["pal"], "a.aaf", "end its name in .otio"),
    ],
    ids=["rates", "drop", "odd", "many", "still", "suffix"],
)
def test_what_a_format_cannot_hold_is_refused(index, tmp_path, names, file, message):
    selects = {name: select_in(index, name) for name in set(names)}
    with pytest.raises(ShotseekError, match=message):
        write_edit_list(index, map(selects.get, names), tmp_path / file)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".otio", ".edl", ".xml"])
def test_only_an_earlier_edit_list_is_replaced(index, tmp_path, suffix):
    out = tmp_path / f"a{suffix}"
    for _ in range(2):
        write_edit_list(index, [select_in(index, "pal")], out)
    out.write_text("an editor's own work")
    with pytest.raises(ShotseekError, match="overwrite"):
        write_edit_list(index, [select_in(index, "pal")], out)
    assert out.read_text() == "an editor's own work"


def test_only_an_earlier_clip_is_replaced(index, tmp_path):
    for _ in range(2):
        (file,) = write_clips(index, [select_in(index, "pal")], tmp_path)
    before = write_video(file, numbered(5)).read_bytes()
    with pytest.raises(ShotseekError, match="overwrite"):
        write_clips(index, [select_in(index, "pal")], tmp_path)
    assert file.read_bytes() == before


def test_csv_has_time_codes_and_a_rate_for_every_video(index):
    hits = index.find(numbered(1)[0][..., ::-1], type="object", top=50)
    rows = {Path(row["path"]).stem: row for row in csv.DictReader(io.StringIO(hits_csv(hits)))}
    for name, reel in REELS.items():
        assert float(rows[name]["frame_rate"]) == pytest.approx(float(reel.rate), abs=1e-3)
        assert rows[name]["in_timecode"] == (reel.timecode or "00:00:00:00")
    assert rows["photo"]["frame_rate"] == rows["photo"]["timecode"] == ""


def test_only_a_variable_frame_rate_is_reported_as_one(tmp_path, caplog):
    write_video(tmp_path / "steady.mp4", numbered(200), options={"bf": "3", "b_strategy": "0"})
    write_video(tmp_path / "varying.mp4", numbered(200), times=[0.04 * at + 0.02 * min(at, 50) for at in range(200)])
    build(tmp_path, tmp_path / "index")
    selects = [Select(shot, 1, 2) for shot in ("steady_1", "varying_1")]
    write_edit_list(Index(tmp_path / "index"), selects, tmp_path / "a.otio")
    (notice,) = (line for line in caplog.messages if "variable frame rate" in line)
    assert "varying.mp4" in notice
