// The side panel that shows the query, and changes it.

import { button, fill, h, image, percent, select } from "../core/dom.js";
import { icon, iconButton } from "../core/icons.js";
import { getLibrary, media, server } from "../core/server.js";
import { openEditor, typeSelect } from "./editor.js";
import { choosePicture } from "./intake.js";
import { pickPerson } from "./picker.js";
import { MOST_TARGETS, isEmpty, query, restart, revise, setTarget } from "./query.js";

/** The marked part of an example, in a square. */
function crop({ source, box, width, height }) {
  const [x, y, w, tall] = box ?? [0, 0, width, height];
  const side = Math.min(Math.max(w, tall), width, height);
  const style = { width: percent(width / side), left: percent(-(x + (w - side) / 2) / side), top: percent(-(y + (tall - side) / 2) / side) };
  return h("img", { src: media("picture", source), alt: "", style });
}

function exampleTile(target, place, position) {
  const example = target.examples[position];
  const examples = target.examples.toSpliced(position, 1);
  return h("div.example", {},
    button(crop(example), () => openEditor(example.source, { place, position, box: example.box }), "crop",
      { "aria-label": `Change example ${position + 1}` }),
    iconButton("cross", `Remove example ${position + 1}`, () => setTarget(place, examples.length ? { ...target, examples } : null), "corner"));
}

function description(text, place) {
  const field = h("input", { type: "search", value: text, placeholder: "Or describe it", "aria-label": "Description", maxlength: 1000 });
  const submit = (event) => { event.preventDefault(); setTarget(place, field.value.trim() ? { describe: field.value.trim() } : null); };
  return h("form.words", { onsubmit: submit }, field, iconButton("search", "Search by this description", submit));
}

function content(target, place) {
  if (!target) {
    return [h("div.pair", {},
      button([icon("picture"), "Picture"], () => choosePicture(place)), button([icon("person"), "Person"], () => pickPerson(place))),
    description("", place)];
  }
  if (target.describe) return description(target.describe, place);
  if (target.person) {
    return h("div.chosen", {}, image(media("face", { track: target.portrait })), h("b.line", {}, target.label),
      iconButton("cross", "Remove the person", () => setTarget(place, null)));
  }
  return [
    h("div.examples", {}, target.examples.map((_, position) => exampleTile(target, place, position)),
      target.examples.length < server.limits.examples
        && button("+", () => choosePicture(place), "add", { "aria-label": "Add an example", title: "Add an example" })),
    typeSelect(target.type, (type) => setTarget(place, { ...target, type })),
  ];
}

const group = (title, ...children) => h("div.group", { role: "group", "aria-label": title }, h("span.eyebrow", {}, title), children);

export function queryPanel() {
  const targets = h("div.targets"), scope = h("div");
  const words = h("input", { type: "search", placeholder: 'Words, or "a phrase"', "aria-label": "Words", maxlength: 1000 });
  const submit = (event) => { event.preventDefault(); revise({ text: words.value.trim() }); };
  words.addEventListener("input", (event) => !words.value && query.text && submit(event));
  const clear = button("Clear the search", () => restart(), "quiet");
  const element = h("aside.query.panel", { "aria-label": "Query" }, targets,
    group("Said, or in the file's name", h("form.words", { onsubmit: submit }, words, iconButton("search", "Search for the words", submit))),
    scope, clear);

  async function drawScope() {
    const videos = (await getLibrary()).files.filter((file) => !file.still);
    const options = [["", "Everything"], ...videos.map((file) => [file.id, file.name])];
    const hadFocus = scope.contains(document.activeElement);
    fill(scope, group("Within", select("Within", options, query.within, (within) => revise({ within }))));
    scope.hidden = videos.length < 2 && !query.within;
    if (hadFocus) scope.querySelector("select").focus();
  }

  function draw() {
    const hadFocus = targets.contains(document.activeElement);
    const slots = [...query.targets, null].slice(0, MOST_TARGETS);
    fill(targets, slots.map((target, place) => group(place ? "Also in the shot" : "Find", content(target, place))));
    if (hadFocus) targets.querySelector("button").focus();
    if (query.text !== words.defaultValue) words.value = words.defaultValue = query.text; // half-typed words stay
    clear.hidden = isEmpty();
    return drawScope();
  }
  return { element, draw, drawScope };
}
