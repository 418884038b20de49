"""What a user does in the browser."""

import re

from playwright.sync_api import expect

HITS = re.compile(r"/api/searches/\w+/hits")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def searched(page, action):
    """Do something that runs a search. Return its query with its feedback, and the hits once they are drawn."""
    with page.expect_response(HITS) as caught:
        action()
    answer = caught.value.json()
    expect(page.locator(".results")).to_have_attribute("aria-busy", "false")
    query = page.evaluate("async url => (await (await fetch(url)).json()).query", caught.value.url.split("/hits")[0])
    return query | answer["feedback"], answer["hits"]


def search_words(page, words):
    page.get_by_label("Words", exact=True).and_(page.locator("input")).fill(words)
    return searched(page, lambda: page.keyboard.press("Enter"))[1]


def choose(page, button, pictures):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(pictures)
    expect(page.locator(".marker")).to_be_focused()


def open_picture(page, server, picture):
    page.goto(f"{server.address}#/")
    choose(page, "Choose a picture", picture)


def search_picture(page, server, picture):
    open_picture(page, server, picture)
    return searched(page, lambda: page.keyboard.press("Enter"))[1]


def mark(page, shot, verdict):
    with page.expect_response("**/marks"):
        page.locator(f'.marks[data-shot="{shot}"] .{verdict}').last.click()


def played_from(page):
    """Wait until the video has played to its shot's end. Return the time at which it started."""
    expect(page.locator("video")).to_have_js_property("played.length", 1)
    expect(page.locator("video")).to_have_js_property("paused", True)
    expect(page.locator("video")).to_have_js_property("seeking", False)
    return page.locator("video").evaluate("video => video.played.start(0)")
