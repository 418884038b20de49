// One file of the library: who is in it and when, its footage that occurs elsewhere too, and its shots.

import { button, fill, h, image, percent } from "../core/dom.js";
import { clock, joined } from "../core/format.js";
import { paged } from "../core/lists.js";
import { waiting } from "../core/overlays.js";
import { get, getLibrary, media, whenChanged } from "../core/server.js";
import { openPlayer } from "../player/player.js";
import { fileFacts } from "./library.js";

const QUICK_REUSE = 3600; // seconds of video in the index; with more, looking for re-use is left to the user

const span = (start, end) => `${clock(start)}–${clock(Math.round(end))}`;

async function play(file, spans, at) {
  const { shots } = await get("shots", { file: file.id });
  const shotAt = (time) => (shots.find((shot) => shot.end > time + 0.01) ?? shots.at(-1)).shot;
  openPlayer(spans.map(([start, end]) => ({ shot: shotAt(start), start, end, time: start })), at);
}

const bars = (file, spans, label) => h("div.timeline", { role: "group", "aria-label": label }, spans.map(([start, end], at) =>
  h("button", {
    type: "button", title: span(start, end), "aria-label": span(start, end), onclick: () => play(file, spans, at),
    style: { left: percent(start / file.duration), width: percent((end - start) / file.duration) },
  })));

const castRow = (file, person) => [
  h("a.who", { href: `#/people/${encodeURIComponent(person.portrait)}` },
    image(media("face", { track: person.portrait })), h("span.line", {}, person.name ?? "Unnamed")),
  bars(file, person.spans, `When ${person.name ?? "an unnamed person"} is on screen`), h("span.muted", {}, clock(Math.round(person.seconds))),
];

const reuseRow = (file, { start, end, other, other_start: from, other_end: to }) => [
  button(h("span.line", {}, `${other.name} ${span(from, to)}`), () => play(other, [[from, to]], 0), "link"),
  bars(file, [[start, end]], `Also in ${other.name}`), h("span.muted", {}, span(start, end)),
];

function reuseSection(file) {
  const content = h("div");

  async function look() {
    fill(content, waiting("Looking through the index…"));
    const found = await get("reuse", { file: file.id }).catch((error) => { offer(); throw error; });
    fill(content, found.length ? h("div.timelines.panel", {}, found.map((each) => reuseRow(file, each))) : h("p.muted", {}, "None was found."));
  }

  const offer = () => fill(content, button("Look for it", look));
  const update = whenChanged(["media"], getLibrary, ({ info }) => (info.seconds <= QUICK_REUSE ? look() : offer()));
  return { element: h("section.part.reuse", {}, h("h2", {}, "Footage that occurs elsewhere too"), content), update };
}

export async function filePage(id) {
  const { file, shots } = await get("shots", { file: id });
  const items = shots.map((shot) => ({ ...shot, time: shot.start }));
  const card = ({ shot, start, end }, at) => h("article.card.cell", {},
    button([image(media("thumbnail", { shot, time: (start + end) / 2 })), !file.still && h("span.tag.time", {}, clock(start))],
      () => openPlayer(items, at), "screen", { "aria-label": `Play ${shot}` }),
    h("div.caption", {}, h("span.line", { title: shot }, shot), !file.still && h("span.muted", {}, `${(end - start).toFixed(1)} s`)));
  const cast = h("section.part.cast", { hidden: true }), reuse = reuseSection(file);
  const updateCast = whenChanged(["media", "people"], () => get("cast", { file: id }), (people) => {
    fill(cast, h("h2", {}, "Cast"), h("div.timelines.panel", {}, people.map((person) => castRow(file, person)))).hidden = !people.length;
  });
  if (!file.still) await updateCast();
  return {
    element: h("div.page", {},
      h("a", { href: "#/library" }, "← Library"),
      h("header.bar", { "data-file": id }, h("h1", {}, file.name), h("span.muted", {}, joined(file.title, !file.still && clock(file.duration), fileFacts(file))),
        h("b.offline", { hidden: true }, "Offline")),
      h("p.muted.hint", {}, file.path),
      file.damage && h("p.banner", {}, file.damage),
      !file.still && [cast, reuse.element], h("section.part", {}, !file.still && h("h2", {}, "Shots"), paged(h("div.grid.dense"), items, card))),
    update: () => file.still || Promise.all([updateCast(), reuse.update()]),
  };
}
