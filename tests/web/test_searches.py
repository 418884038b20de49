"""Searches and marks outlive tabs and servers, and never go astray."""

import re
import shutil
from functools import partial

import pytest
from playwright.sync_api import expect

import shotseek
from shotseek.eval.qrels import read_qrels
from shotseek.search.topics.files import read_topics
from tests.archives import build, still
from tests.web.actions import choose, mark, open_picture, press, search_picture, search_words, searched
from tests.web.servers import OTHER_NAME, serving


def grades(folder):
    qrels = read_qrels(folder / "shotseek-qrels.txt")
    return {topic: {shot: judgment.grade for shot, judgment in own.items()} for topic, own in qrels.items()}


def save(page, told):
    press(page, "Save topic")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    expect(page.locator(".toast")).to_have_text(told)


def test_work_goes_on_after_a_restart_and_is_saved_once(page, folder, demo):
    with serving(folder) as server:
        port = str(server.http.base_url.port)
        first, second, third, *_ = (
            hit["shot"] for hit in search_picture(page, server, demo.folder / "examples/cat.jpg")
        )
        mark(page, first, "right")
        save(page, "Saved topic 1 with 1 mark.")
        mark(page, second, "wrong")
    page.locator(f'.marks[data-shot="{third}"] .right').click()
    expect(page.locator(".toast")).to_contain_text("The mark was not kept")
    page.locator(".hit").last.scroll_into_view_if_needed()
    expect(page.locator("#trouble")).to_be_in_viewport()
    with serving(folder, "--port", port) as server:
        expect(page.locator("#trouble")).to_be_hidden()
        other = page.context.new_page()
        other.goto(f"{server.address}#/searches")
        _, hits = searched(other, other.locator(".saved a").click)
        assert second not in [hit["shot"] for hit in hits]
        expect(other.locator(".crop img")).not_to_have_js_property("naturalWidth", 0)
        press(other, "Review")
        mark(other, second, "right")
        expect(page.locator(".dock")).to_contain_text("2 right")

        page.reload()
        search_picture(page, server, demo.folder / "examples/cat.jpg")
        save(page, "Saved topic 1 with 2 marks.")
    assert len(read_topics(folder / "shotseek-topics.toml")) == 1
    assert grades(folder) == {"1": {first: 1, second: 1}}


def test_saving_writes_what_it_says_into_its_own_topic(page, folder, demo):
    with serving(folder) as server:
        shot = search_picture(page, server, demo.folder / "examples/logo.jpg")[0]["shot"]
        mark(page, shot, "right")
        held = []
        page.route(
            "**/topic", lambda route: held.append(route) if route.request.method == "POST" else route.continue_()
        )
        press(page, "Save topic")
        press(page, "Save")
        page.keyboard.press("Escape")
        press(page, "New search")
        held[0].continue_()
        expect(page.locator(".toast")).to_have_text("Saved topic 1 with 1 mark.")
        page.unroute("**/topic")

        page.go_back()
        press(page, "Clear")
        expect(page.locator(".toast")).to_contain_text("Cleared 1 mark")
        save(page, "Saved topic 1 with 0 marks.")
        assert grades(folder) == {"1": {shot: 1}}
        press(page, "Save topic")
        page.get_by_label("Withdraw 1 saved verdict").check()
        press(page, "Save")
        expect(page.locator(".toast")).to_contain_text("withdrew 1")

        (folder / "shotseek-topics.toml").write_text('[[topic]]\nnumber = 1\ntext = "another"\n')
        mark(page, shot, "wrong")
        save(page, "Saved topic 2 with 1 mark.")
    assert grades(folder) == {"1": {shot: -1}, "2": {shot: 0}}


def test_marks_stay_with_their_target(page, server, demo):
    shot = search_picture(page, server, demo.folder / "examples/motorcycle.jpg")[0]["shot"]
    mark(page, shot, "right")
    choose(page, "Add an example", demo.folder / "examples/cat.jpg")
    assert searched(page, lambda: press(page, "Search"))[0]["right"] == [shot]
    assert searched(page, lambda: press(page, "Remove example 1"))[0]["right"] == []
    page.go_back()
    page.locator(".hit .screen").first.click()
    press(page, "Search from this frame")
    assert searched(page, page.locator("dialog").get_by_role("button", name="New search").click)[0]["right"] == []
    page.go_back()
    expect(page.locator(".dock")).to_contain_text("1 right")


def test_back_closes_the_player_and_keeps_filters_and_scrolling(page, server):
    page.set_viewport_size({"width": 800, "height": 400})
    page.goto(f"{server.address}#/library")
    page.get_by_label("Filter by name").fill("SCRÁP")
    page.get_by_role("link", name="scrapbook.mp4").click()
    expect(page.locator(".reuse .waiting")).to_have_count(0)
    press(page, "Play scrapbook_6")
    expect(page.locator("video")).to_be_visible()
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    scrolled = page.evaluate("scrollY")
    assert scrolled > 0
    page.go_back()
    expect(page.get_by_label("Filter by name")).to_have_value("SCRÁP")
    expect(page.locator(".card")).to_have_count(1)
    page.go_forward()
    expect(page.locator("h1")).to_have_text("scrapbook.mp4")
    assert page.evaluate("scrollY") == scrolled


def test_a_saved_topic_ranks_as_the_page_did(page, folder, demo):
    with serving(folder) as server:
        page.goto(server.address)
        page.locator("input[name=words]").fill("the")
        choose(page, "Choose a picture", demo.folder / "examples/cat.jpg")
        assert searched(page, lambda: press(page, "Search"))[0]["text"] == "the"
        expect(page.get_by_label("Kind of target")).to_contain_text("Any kind: taken for an object")
        page.get_by_role("button", name="Within").click()
        _, hits = searched(page, lambda: press(page, "at-home.mp4"))
        press(page, "Save topic")
        page.get_by_label("Title").fill("not this coffee of the garage")
        press(page, "Save")
        expect(page.locator(".toast")).to_contain_text("Saved topic 1")

        with page.expect_file_chooser() as chooser:
            page.locator("body").press("o")
        chooser.value.set_files(demo.folder / "examples/astronaut.jpg")
        asked, _ = searched(page, page.locator("dialog").get_by_role("button", name="New search").click)
        assert asked["within"] == "at-home"
    run = shotseek.Index(folder / "index").search(folder / "shotseek-topics.toml")
    assert [(hit.shot, hit.score) for hit in run.hits["1"]] == [(hit["shot"], hit["score"]) for hit in hits]
    assert len(hits) == 4


def test_what_only_the_words_rule_out_is_not_called_absent(page, server, demo, models):
    search_picture(page, server, demo.folder / "examples/rocket.jpg")
    search_words(page, "garage")
    expect(page.locator(".banner:visible")).to_have_text(re.compile(r"The words rule out \d confident hit"))


def test_pictures_chosen_together_are_examples_of_one_target(page, server, demo):
    open_picture(page, server, [demo.folder / f"examples/{name}.jpg" for name in ("coffee", "logo")])
    searched(page, lambda: press(page, "Search"))
    expect(page.locator(".marker")).to_be_focused()
    (target,) = searched(page, lambda: press(page, "Search"))[0]["targets"]
    assert len(target["examples"]) == 2


def test_within_offers_folders_and_stills(page, tmp_path):
    build(
        [still(tmp_path / f"media/{name}.png", 1) for name in ("old/pad a", "old/pad b", "new/pad c")],
        tmp_path / "index",
    )
    with serving(tmp_path) as server:
        page.goto(server.address)
        assert len(search_words(page, "pad")) == 3
        for place, count in (("old/", 2), ("pad c.png", 1)):
            page.get_by_role("button", name="Within").click()
            assert len(searched(page, partial(press, page, place))[1]) == count


def test_one_box_takes_descriptions_and_speech_and_a_clip_is_an_example(page, described, tmp_path):
    shutil.copytree(described, tmp_path / "index")
    with serving(tmp_path) as server:
        page.goto(server.address)
        assert search_words(page, "a motorcycle")[0]["shot"] in ("at-home_2", "at-home_6")
        assert [hit["shot"] for hit in search_words(page, 'a motorcycle "garage"')] == ["at-home_2"]
        search_words(page, "galaxies")
        assert len(searched(page, lambda: press(page, "Look in what is said instead"))[1]) == 1
        page.locator(".hit .screen").click()
        press(page, "Search with this clip")
        asked, hits = searched(page, page.locator("dialog").get_by_role("button", name="New search").click)
        assert asked["targets"][0]["examples"][0]["end"] == pytest.approx(7.8)
        assert hits[0]["shot"] == "launch-day_4"


def test_on_a_phone_a_hit_is_in_view(page, server, demo):
    page.set_viewport_size({"width": 360, "height": 640})
    search_picture(page, server, demo.folder / "examples/logo.jpg")
    expect(page.locator(".hit").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".match").first).to_have_css("border-top-width", "3px")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_token_on_another_host_name(page, folder):
    token = "a-token-for-this-test"
    with serving(folder, "--token", token) as server:
        address = f"http://{OTHER_NAME}:{server.http.base_url.port}/"
        assert page.goto(address).status == 401
        page.goto(f"{address}?token={token}")
        (hit,) = search_words(page, "galaxies")
        mark(page, hit["shot"], "right")
        page.locator(".hit .screen").press("b")
        expect(page.locator(".toast")).to_contain_text("Added to the bin")
        expect(page.locator(".hit img")).not_to_have_js_property("naturalWidth", 0)
        page.context.clear_cookies()
        expect(page.locator("#trouble")).to_contain_text("needs its token")
