"""The player, the bin, a file's page, and indexing from the page."""

import io
import zipfile

import av
import cv2
import numpy as np
import opentimelineio as otio
import pytest
from playwright.sync_api import expect

import shotseek
from tests import clips
from tests.archives import build, film, wait_for
from tests.search.test_reuse import take
from tests.web.actions import played_from, press, search_words
from tests.web.servers import serving

RATE = 50


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    """Serves a video that browsers play and one that they cannot. Frames 50 to 99 are their second shot."""
    folder = tmp_path_factory.mktemp("numbered")
    frames = clips.pan(1, 50) + clips.numbered(50, first=50) + clips.pan(2, 50)
    clips.write_video(folder / "direct.mp4", frames, rate=RATE)
    clips.write_video(folder / "converted.avi", frames, rate=RATE, codec="mpeg4")
    for name in ("direct", "converted"):
        (folder / f"{name}.vtt").write_text(
            f"WEBVTT\n\n00:01.980 --> 00:01.990\n{name}ly\n\n00:02.400 --> 00:02.900\nlater\n"
        )
    for name in ("first", "again"):
        clips.write_video(folder / f"{name}.mp4", take(1, 1, 6), rate=10, tags={"title": name})
    build(folder, folder / "index")
    with serving(folder) as server:
        yield server


def frame_on_screen(page):
    expect(page.locator("video")).to_have_js_property("seeking", False)
    return clips.number_of(cv2.imdecode(np.frombuffer(page.locator("video").screenshot(), np.uint8), cv2.IMREAD_COLOR))


@pytest.mark.parametrize("name", ["direct", "converted"])
def test_the_player_keeps_to_the_videos_own_frames_and_clock(page, numbered, name):
    page.goto(numbered.address)
    page.locator("input[name=words]").fill(f'"{name}ly"')
    page.keyboard.press("Enter")
    page.locator(".hit .screen").first.click()
    played_from(page)
    expect(page.locator(".clock")).to_have_text("0:01.98 / 0:03")
    wait_for(lambda: frame_on_screen(page) == 99, 30)  # a frame is painted some time after the seek has ended
    for key in ",,,.":
        page.keyboard.press(key)
    expect(page.locator(".clock")).to_have_text("0:01.94 / 0:03")
    wait_for(lambda: frame_on_screen(page) == 97, 30)

    page.locator("dialog .right").click()
    page.locator("video").evaluate("video => video.addEventListener('play', () => { video.title = 'played' })")
    page.keyboard.press("Space")
    expect(page.locator("video")).to_have_attribute("title", "played")
    expect(page.locator(".clock")).to_have_text("0:01.98 / 0:03")
    expect(page.locator("dialog .right")).to_have_attribute("aria-pressed", "true")
    page.locator(".said", has_text="later").click()
    expect(page.locator(".said[aria-current]")).to_contain_text("later")
    expect(page.locator(".clock")).to_have_text("0:02.98 / 0:03")


def test_a_face_plays_from_the_start_of_its_track(page, server, models):
    track = max(shotseek.Index(server.folder / "index").people.tracks(), key=lambda each: each.time - each.start)
    page.goto(f"{server.address}#/people/{track.track}")
    press(page, f"Play {track.shot}")
    assert played_from(page) == pytest.approx(track.start, abs=0.05)


def test_selects_are_trimmed_ordered_and_exported(page, numbered):
    page.goto(f"{numbered.address}#/library/direct")
    press(page, "Play direct_2")
    played_from(page)
    page.keyboard.press("b")
    for key in ",,o,,,,,,,,,,ib":
        page.keyboard.press(key)
    press(page, "Open the bin")
    expect(page.locator(".select")).to_have_count(2)
    page.get_by_label("In", exact=True).first.fill("1,2")
    page.get_by_role("button", name="Out: a frame earlier").first.click()
    page.get_by_role("button", name="Move down").first.click()
    expect(page.get_by_label("In", exact=True).last).to_have_value("0:01.20")
    page.reload()
    with page.expect_download() as download:
        press(page, "OpenTimelineIO")
    ranges = [
        clip.source_range for clip in otio.adapters.read_from_string(download.value.path().read_text()).find_clips()
    ]
    assert [(each.start_time.value, each.end_time_inclusive().value) for each in ranges] == [(87, 97), (60, 98)]
    with page.expect_download() as download:
        press(page, "Clips")
    with (
        zipfile.ZipFile(download.value.path()) as archive,
        av.open(io.BytesIO(archive.read("001-direct_2.mp4"))) as clip,
    ):
        assert [clips.number_of(frame.to_ndarray(format="bgr24")) for frame in clip.decode(video=0)] == [*range(87, 98)]
    page.get_by_role("button", name="Take out").first.click()
    press(page, "Undo")
    expect(page.get_by_label("In", exact=True).first).to_have_value("0:01.74")


def test_a_files_page_shows_its_cast_and_its_reused_footage(page, server, numbered, models):
    page.goto(f"{server.address}#/library/launch-day")
    expect(page.locator(".cast .timeline button").first).to_have_attribute("title", "0:02–0:04")
    page.goto(f"{numbered.address}#/library/first")
    press(page, "again.mp4 0:00–0:06")
    expect(page.locator("dialog h2")).to_have_text("again.mp4")


def test_a_file_that_goes_offline_is_noticed(page, numbered):
    page.goto(f"{numbered.address}#/library")
    badge = page.locator('[data-file="again"] .offline')
    expect(badge).to_be_attached()
    away = (numbered.folder / "again.mp4").rename(numbered.folder / "away")
    expect(badge).to_be_visible()
    away.rename(numbered.folder / "again.mp4")
    expect(badge).to_be_hidden()


def test_serving_a_folder_indexes_it_and_can_stop_and_resume(page, tmp_path, models):
    film(tmp_path / "footage/walrus.mp4", 1, 2)
    with serving(tmp_path, "footage") as server:
        server.http.post("/api/indexing/stop")
        page.goto(f"{server.address}#/library")
        expect(page.locator(".indexing")).to_contain_text("Stopped")
        press(page, "Resume")
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.locator(".indexing")).to_contain_text("Up to date")
        expect(page.get_by_role("link", name="walrus.mp4")).to_be_visible()
        page.get_by_role("link", name="Search", exact=True).click()
        assert len(search_words(page, "walrus")) == 2


def test_adding_from_the_page_reads_only_the_named_folders(page, tmp_path, description_model):
    build([film(tmp_path / "named/a.mp4", 1), film(tmp_path / "other/b.mp4", 2)], tmp_path / "index")
    with serving(tmp_path) as server:
        assert "name the folders" in server.http.post("/api/indexing/start", json={}).text
    with serving(tmp_path, "named") as server:
        assert server.http.post("/api/indexing/start", json={"paths": ["other"]}).status_code == 422
        page.goto(f"{server.address}#/library")
        expect(page.locator(".indexing")).to_contain_text("Up to date")
        press(page, "Add descriptions")
        expect(page.locator("dialog")).to_contain_text("813 MB")
        press(page, "Add")
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.locator(".indexing")).to_contain_text("Up to date")
    assert shotseek.Index(tmp_path / "index").vectors("descriptions").shots[-1] == "a_1"
