// What the Search page shows before there is a query: the ways to start one.

import { button, h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { liveList } from "../core/lists.js";
import { get, getLibrary, whenChanged } from "../core/server.js";
import { indexingPanel } from "../pages/indexing.js";
import { fileCard } from "../pages/library.js";
import { searchCard } from "../pages/searches.js";
import { choosePicture } from "./intake.js";
import { faceButton } from "./picker.js";

const SEARCHES = 4, PEOPLE = 11, FILES = 8;

function shelf(title, href, container, keyOf, make) {
  const element = h("section.shelf", { hidden: true },
    h("header.bar", {}, h("h2", {}, title), h("a", { href, "aria-label": `${title}: see all` }, "See all")), container);
  const show = liveList(container, keyOf, make);
  return { element, show(items) { element.hidden = !items.length; show(items); } };
}

export function welcome(search) {
  const indexing = indexingPanel({ onlyWhileRunning: true });
  const searches = shelf("Go on with a search", "#/searches", h("div.grid.wide"), JSON.stringify, searchCard);
  const people = shelf("Or pick a face", "#/people", h("div.portraits"), JSON.stringify,
    (person) => faceButton(person, () => search.setSubject(0, { person: person.portrait })));
  const files = shelf("Or pause a video", "#/library", h("div.grid"), (file) => file.id, fileCard);
  const updates = [
    indexing.update,
    whenChanged(["work", "people"], () => get("searches", { top: SEARCHES }), searches.show),
    whenChanged(["media", "people"], () => get("people", { top: PEOPLE }), people.show),
    whenChanged(["media"], getLibrary, (library) => files.show(library.files.toSorted((a, b) => a.still - b.still).slice(0, FILES))),
  ];
  const element = h("section.results", { "aria-label": "Ways to start" }, indexing.element,
    h("div.invitation", {}, icon("picture"), h("h1", {}, "Find this very person, object or place"),
      h("p.muted", {}, "Drop a picture anywhere, or paste one."), button("Choose a picture", () => choosePicture(), "primary")),
    searches.element, people.element, files.element);
  return { element, update: () => Promise.all(updates.map((update) => update())) };
}
