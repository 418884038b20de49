// What the Search page shows before there is a query: the ways to start one.

import { button, h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { get, getLibrary } from "../core/server.js";
import { fileCard } from "../pages/library.js";
import { choosePicture } from "./intake.js";
import { faceButton } from "./picker.js";
import { personTarget, restart } from "./query.js";

const PEOPLE = 11, FILES = 8;

const shelf = (title, href, content) =>
  h("section.shelf", {}, h("header.bar", {}, h("h2", {}, title), h("a", { href, "aria-label": `${title}: see all` }, "See all")), content);

export async function welcome() {
  const [people, { files }] = await Promise.all([get("people", { top: PEOPLE }), getLibrary()]);
  const videosFirst = files.toSorted((a, b) => a.still - b.still).slice(0, FILES);
  return [
    h("div.invitation", {}, icon("picture"), h("h1", {}, "Find this very person, object or place"),
      h("p.muted", {}, "Drop a picture anywhere, or paste one."), button("Choose a picture", () => choosePicture(), "primary")),
    people.length > 0 && shelf("Or pick a face", "#/people",
      h("div.portraits", {}, people.map((person) => faceButton(person, () => restart({ targets: [personTarget(person)] }))))),
    files.length > 0 && shelf("Or pause a video", "#/library", h("div.grid", {}, videosFirst.map(fileCard))),
  ];
}
