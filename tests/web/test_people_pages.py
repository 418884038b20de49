"""Naming and correcting people in the browser."""

import json
import shutil

import cv2
import pytest
from playwright.sync_api import expect

import shotseek
from tests.web.actions import press, searched
from tests.web.servers import serving


@pytest.fixture(scope="module")
def portraits(shared, models, tmp_path_factory):
    """Serves four photos each of three people, and one in which the first two are side by side."""
    folder, photos = tmp_path_factory.mktemp("portraits"), shared / "collections/photos"
    judged = [line.split() for line in (photos / "qrels.txt").read_text().splitlines()]
    for name, topic in zip("abc", ("9101", "9102", "9103"), strict=True):
        shots = [shot for number, _, shot, grade in judged if number == topic and grade == "1"]
        for number, shot in enumerate(shots[:4]):
            shutil.copy(photos / f"media/{shot}.jpg", folder / f"{name}{number}.jpg")
    cv2.imwrite(str(folder / "both.jpg"), cv2.hconcat([cv2.imread(str(folder / f"{name}0.jpg")) for name in "ab"]))
    shotseek.build_index(folder, folder / "index", jobs=1)
    with serving(folder) as server:
        yield server


@pytest.fixture
def people(page, portraits):
    """The page is on People. Afterwards, undoing everything must give the cast as it was."""
    people = shotseek.Index(portraits.folder / "index").people
    before = people.ranked()
    page.goto(f"{portraits.address}#/people")
    expect(page.locator(".person").nth(2)).to_be_visible()
    yield people
    while people.last_edit():
        people.undo()
    assert {(each.person, each.tracks) for each in people.ranked()} == {(each.person, each.tracks) for each in before}


def names(people):
    return [person.name for person in people.ranked(3)]


def named(page, count):
    expect(page.locator(".bar")).to_contain_text(f"{count} named")


@pytest.mark.parametrize("by", ["tab", "click"])
def test_naming_several_cards_in_a_row(page, people, by):
    portraits = [person.portrait for person in people.ranked(3)]
    page.locator(".tick").first.check()
    page.locator(".name").first.click()
    typed = ["Sammy Davis Jr", "Will", "José"]
    for at, name in enumerate(typed, 1):
        page.keyboard.type(name, delay=15)
        if at == len(typed):
            page.keyboard.press("Enter")
        elif by == "tab":
            page.keyboard.press("Tab")
        else:
            page.locator(".name").nth(at).click()
    named(page, 3)
    assert [people.person(portrait).name for portrait in portraits] == typed
    expect(page.locator(".tick").first).to_be_checked()
    page.get_by_label("Filter by name").fill("jose")
    people.name("Will", "Bill")
    page.locator(".name").first.fill("")
    page.keyboard.press("Enter")
    named(page, 2)
    expect(page.get_by_label("Filter by name")).to_have_value("jose")


def test_a_taken_name_merges_only_when_confirmed_also_from_another_tab(page, people, portraits):
    first, second = (person.tracks for person in people.ranked(2))
    other = page.context.new_page()
    other.goto(page.url)
    other.locator(".name").nth(1).fill("STRAUSS")
    page.locator(".name").first.fill("Strauß")
    page.keyboard.press("Enter")
    named(page, 1)
    other.keyboard.press("Enter")
    expect(other.locator(".taken:visible")).to_contain_text("Someone else is named")
    assert len(people.tracks("Strauß")) == first

    press(other, "Merge them…")
    expect(other.locator("dialog .face-of b")).to_have_text(["Strauß", "Unnamed"])
    expect(other.locator("dialog [role=alert]")).to_contain_text("on screen together in 1 shot")
    press(other, "Merge")
    expect(other.locator(".toast")).to_contain_text("Merged")
    assert len(people.tracks("Strauß")) == first + second
    press(other, "Undo")
    expect(other.locator(".toast")).to_contain_text("Undone")
    assert len(people.tracks("Strauß")) == first


def test_merging_by_keys_hiding_and_undoing(page, people):
    people.name("a1.1", "Ada")
    people.name("c1.1", "Cy")
    named(page, 2)
    for name in ("Ada", "Cy"):
        page.get_by_role("link", name=f"Faces of {name}").press("x")
    page.keyboard.press("m")
    expect(page.locator("dialog")).to_contain_text("named Ada and no longer Cy")
    page.keyboard.press("Enter")
    named(page, 1)
    press(page, "Undo the last edit")
    named(page, 2)
    page.get_by_role("link", name="Faces of Cy").press("h")
    expect(page.locator(".hidden summary")).to_contain_text("1 more")
    assert "Cy" not in names(people)


def test_a_search_follows_its_person_through_edits(page, people):
    people.name("c1.1", "Cy")
    card = page.locator(".person", has=page.get_by_role("link", name="Faces of Cy"))
    _, hits = searched(page, card.get_by_role("button", name="Find this person").click)
    assert {hit["shot"] for hit in hits if hit["confident"]} == {"c0", "c1", "c2", "c3"}
    _, hits = searched(page, lambda: people.split("c0.1"))
    assert {hit["shot"] for hit in hits if hit["confident"]} == {"c1", "c2", "c3"}
    people.name("a1.1", "Ada")
    people.merge("Ada", "Cy")
    expect(page.locator(".chosen b")).to_have_text("Ada")
    expect(page.locator(".results h1")).to_contain_text("8 confident")


def test_suggestions_are_settled_with_one_key_each(page, people):
    people.split("c0.1")
    people.merge("a1.1", "c0.1")
    page.get_by_role("link", name="Review suggestions").click()
    expect(page.locator(".review")).to_contain_text("Is this face the same person?")
    expect(page.locator(".side").first).to_contain_text("c0.1")
    page.keyboard.press("n")
    expect(page.locator(".toast")).to_contain_text("Took 1 of the faces")
    assert len(people.tracks("c0.1")) == 1


def test_a_likely_merge_is_offered_until_it_is_settled(page, people, portraits):
    people.split("c0.1", "c1.1")
    edits = portraits.folder / "index/people.json"
    edits.write_text(json.dumps(json.loads(edits.read_text()) | {"dismissed": []}))  # as if clustering had parted them
    page.get_by_role("link", name="Review suggestions").click()
    for key, tracks in (("n", 2), ("y", 4)):
        expect(page.locator(".review h2")).to_have_text("Are these two the same person?")
        page.keyboard.press(key)
        expect(page.locator(".review h2")).to_have_text("Nothing to review")
        assert len(people.tracks("c0.1")) == tracks
        page.keyboard.press("u")
    expect(page.locator(".review h2")).to_have_text("Are these two the same person?")


def test_of_twenty_thousand_people_only_the_nearby_are_drawn(page, portraits):
    (first,) = portraits.http.get("/api/people?top=1").json()
    cast = [first | {"portrait": f"x{at}.1", "name": f"Person {at}"} for at in range(20_000)]
    page.route("**/api/people?*", lambda route: route.fulfill(json=cast))
    page.route("**/media/face?*", lambda route: route.fulfill(body=b""))
    page.goto(f"{portraits.address}#/people")
    named(page, 20000)
    page.locator(".person").last.scroll_into_view_if_needed()
    expect(page.locator(".person").nth(200)).to_be_attached()
    assert page.locator(".person").count() < 500
    page.get_by_label("Filter by name").fill("person 19999")
    expect(page.locator(".name")).to_have_value("Person 19999")
