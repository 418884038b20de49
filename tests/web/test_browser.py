"""The app as a user drives it, in headless Chromium."""

import csv
import io
import re

import av
import cv2
import pytest
from playwright.sync_api import expect

import shotseek
from shotseek.eval.qrels import read_qrels
from shotseek.search.topics.files import read_topics
from tests import clips
from tests.web.actions import HITS, open_picture, played_from, press, search_words, searched
from tests.web.servers import MARKUP


def relevant(demo, topic):
    return {shot for shot, judgment in read_qrels(demo.folder / "qrels.txt")[topic].items() if judgment.grade > 0}


def test_query_by_box_then_playback_and_downloads(page, server, demo):
    open_picture(page, server, demo.folder / "examples/coffee.jpg")
    shown = page.locator(".marker").bounding_box()
    scale = shown["width"] / cv2.imread(str(demo.folder / "examples/coffee.jpg")).shape[1]
    page.mouse.move(shown["x"] + 480 * scale, shown["y"] + 380 * scale)
    page.mouse.down()
    page.mouse.move(shown["x"] + 80 * scale, shown["y"] + 20 * scale, steps=4)
    page.mouse.up()
    asked, hits = searched(page, lambda: press(page, "Search"))
    assert asked["targets"][0]["examples"][0]["box"] == pytest.approx([80, 20, 400, 360], abs=2)
    expect(page.locator(".crop img")).to_have_js_property("naturalWidth", 200)
    best = hits[0]
    assert best["shot"] in relevant(demo, "3")
    card = page.locator(".hit").first
    picture, match = card.locator(".frame").bounding_box(), card.locator(".match").bounding_box()
    width = server.http.get("/api/shots", params={"file": best["file"]}).json()["file"]["width"]
    drawn = [match["x"] - picture["x"], match["y"] - picture["y"], match["width"], match["height"]]
    assert [side * width / picture["width"] for side in drawn] == pytest.approx(best["box"], abs=3)

    with page.expect_download() as download:
        press(page, "CSV")
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert [row["shot"] for row in rows] == [hit["shot"] for hit in hits]

    card.locator(".screen").click()
    assert played_from(page) == pytest.approx(best["time"], abs=0.05)
    assert page.locator("video").evaluate("video => video.currentTime") == pytest.approx(best["end"], abs=0.5)
    with page.expect_download() as download:
        press(page, "Download clip")
    with av.open(download.value.path()) as clip:
        assert clip.duration / 1e6 == pytest.approx(best["end"] - best["start"], abs=0.1)


def test_feedback_and_saving_by_keyboard(page, server, demo):
    open_picture(page, server, demo.folder / "examples/rocket.jpg")
    _, hits = searched(page, lambda: page.keyboard.press("Enter"))
    wrong, right = hits[0]["shot"], hits[4]["shot"]
    for key in ("n", "ArrowDown", "y"):  # four cards to a row
        page.keyboard.press(key)
    asked, hits = searched(page, lambda: page.keyboard.press("r"))
    assert (asked["right"], asked["wrong"]) == ([right], [wrong])
    assert hits[0]["shot"] == right
    expect(page.locator(f'.marks[data-shot="{wrong}"]')).to_have_count(0)

    searched(page, page.reload)
    expect(page.locator(".dock")).to_contain_text("1 right · 1 wrong")

    def save(description=""):
        page.keyboard.press("s")
        expect(page.locator("dialog")).to_be_visible()
        page.keyboard.type(description + "\n")
        expect(page.locator("dialog")).to_have_count(0)
        topic = read_topics(server.folder / "shotseek-topics.toml")[-1]
        grades = read_qrels(server.folder / "shotseek-qrels.txt")[topic.number]
        return topic, {shot: judgment.grade for shot, judgment in grades.items()}

    topic, grades = save("the pad")
    assert (topic.title, grades) == ("the pad", {right: 1, wrong: 0})
    page.keyboard.press("y")
    assert save() == (topic, {right: 1, wrong: 0})

    press(page, "New search")
    page.go_back()
    expect(page.locator(".dock")).to_contain_text("1 wrong")


@pytest.mark.parametrize("event", ["paste", "drop"])
def test_a_face_in_a_pasted_or_dropped_picture(page, server, demo, models, event):
    page.goto(server.address)
    expect(page.locator(".invitation")).to_be_visible()
    script = """([name, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "a.jpg"));
        dispatchEvent(name === "drop" ? new DragEvent(name, {dataTransfer: data})
                                      : new ClipboardEvent(name, {clipboardData: data}));
    }"""
    page.evaluate(script, [event, list((demo.folder / "examples/astronaut.jpg").read_bytes())])
    press(page, "Face 1")
    asked, hits = searched(page, lambda: page.keyboard.press("Enter"))
    assert asked["targets"][0]["type"] == "person"
    assert {hit["shot"] for hit in hits if hit["confident"]} == relevant(demo, "1")
    assert [hit["shot"] for hit in search_words(page, "commander")] == ["launch-day_2"]


def test_a_paused_frame_starts_a_query_and_another_joins_it(page, server):
    def pause_on(shot):
        page.goto(f"{server.address}#/library/at-home")
        press(page, f"Play {shot}")
        played_from(page)
        page.keyboard.press("f")
        expect(page.locator(".marker")).to_be_focused()

    pause_on("at-home_2")
    asked, hits = searched(page, lambda: page.keyboard.press("Enter"))
    assert hits[0]["shot"] == "at-home_2"
    assert hits[0]["start"] < asked["targets"][0]["examples"][0]["source"]["time"] < hits[0]["end"]
    pause_on("at-home_1")
    page.keyboard.press("ArrowRight")
    asked, _ = searched(page, lambda: press(page, "Must also be in the shot"))
    assert [bool(target["examples"][0]["box"]) for target in asked["targets"]] == [False, True]
    page.keyboard.press("g")
    expect(page.locator(".video .timeline")).to_have_count(3)


def test_naming_splitting_and_merging_people(page, server, models):
    people = shotseek.Index(server.folder / "index").people
    before = people.ranked()[0].tracks
    page.goto(f"{server.address}#/people")
    page.get_by_label("Name", exact=True).first.fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".bar")).to_contain_text("1 named")
    assert people.ranked()[0].name == MARKUP

    page.locator(".person a").first.click()
    page.locator(".track .tick").first.check()
    press(page, "Not this person")
    expect(page.locator(".track")).to_have_count(before - 1)
    assert len(people.tracks(MARKUP)) == before - 1

    page.get_by_role("link", name="← People").click()
    expect(page.locator(".person")).to_have_count(len(people.ranked()))
    if page.locator(".minor:not([open]) summary").is_visible():
        page.locator(".minor summary").click()
    for tick in page.locator(".tick").all():
        tick.check()
    press(page, "Merge")
    expect(page.locator("dialog p").last).to_contain_text(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".person")).to_have_count(1)
    assert len(people.tracks(MARKUP)) >= before

    _, hits = searched(page, lambda: press(page, "Find this person"))
    assert hits[0]["shot"] in {track.shot for track in people.tracks(MARKUP)}
    expect(page.locator(".chosen b")).to_have_text(MARKUP)


def test_text_stays_text_and_an_avi_is_converted(page, odd_server):
    page.goto(odd_server.address)
    (hit,) = search_words(page, "walrus")
    expect(page.locator(".hit b")).to_have_text(f"{MARKUP}.avi")
    expect(page.locator(".speech")).to_contain_text("& co")
    expect(page.locator(".speech mark")).to_have_text("walrus")
    page.locator(".hit .screen").click()
    assert played_from(page) == pytest.approx(hit["time"] - hit["start"], abs=0.05)
    expect(page.locator("video")).to_have_attribute("src", re.compile("^/media/clip"))
    assert page.locator('img[src="x"]').count() == 0

    page.keyboard.press("Escape")
    page.get_by_role("link", name="Library").click()
    expect(page.locator(".problems")).to_contain_text(f"broken {MARKUP}.mp4")
    page.get_by_role("link", name=f"{MARKUP}.avi").click()
    expect(page.locator("h1")).to_have_text(f"{MARKUP}.avi")
    assert page.locator('img[src="x"]').count() == 0


def test_a_newly_indexed_video_appears(page, odd_server):
    page.goto(f"{odd_server.address}#/library")
    expect(page.locator(".card")).to_have_count(3)
    clips.write_video(odd_server.folder / "later.mp4", clips.pan(9, 25))
    shotseek.build_index(odd_server.folder / "later.mp4", odd_server.folder / "index", jobs=1)
    expect(page.get_by_role("link", name="later.mp4")).to_be_visible()


def test_empty_and_error_states(page, server, tmp_path):
    page.goto(server.address)
    assert search_words(page, "xylophone") == []
    expect(page.locator(".blank")).to_contain_text("Nothing matches")
    (tmp_path / "notes.jpg").write_text("no picture")
    with page.expect_file_chooser() as chooser:
        press(page, "Picture")
    chooser.value.set_files(tmp_path / "notes.jpg")
    expect(page.locator("dialog [role=alert]")).to_contain_text("This file is not a JPEG")
    page.keyboard.press("Escape")
    page.goto(f"{server.address}#/library/nothing")
    expect(page.locator(".blank")).to_contain_text("The index has no file 'nothing'")
    page.context.set_offline(True)
    expect(page.locator("#trouble")).to_be_visible()


def test_a_thousand_hits_in_a_narrow_window_load_only_nearby_thumbnails(page, server):
    answer = server.http.post("/api/search", json={"text": "coffee"}).json()
    answer["feedback"] = {"top": 1000}
    answer["hits"] = [{**answer["hits"][0], "rank": rank, "time": rank / 1000} for rank in range(1, 1001)]
    thumbnails = []
    page.on("request", lambda request: "/media/thumbnail" in request.url and thumbnails.append(request.url))
    page.route(HITS, lambda route: route.fulfill(json=answer))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(server.address)
    search_words(page, "coffee")
    expect(page.locator(".hit")).to_have_count(1000)
    page.locator(".hit").last.scroll_into_view_if_needed()
    expect(page.locator(".hit img").last).not_to_have_js_property("naturalWidth", 0)
    assert len(thumbnails) < 200
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
