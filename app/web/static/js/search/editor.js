// The dialog in which a picture becomes an example.

import { button, fill, h, select } from "../core/dom.js";
import { commands } from "../core/keys.js";
import { blank, openDialog, waiting } from "../core/overlays.js";
import { get, media, server } from "../core/server.js";
import { marker } from "./marker.js";
import { MOST_TARGETS, Search, openSearch } from "./search.js";

export const TYPES = {
  person: { label: "Person", taken: "a person" }, character: { label: "Character", taken: "a character" },
  object: { label: "Object", taken: "an object" }, location: { label: "Place", taken: "a place" }, action: { label: "Action", taken: "an action" },
};

export const typeSelect = (type, onchange) => select("Kind of target",
  [["", "Any kind"], ...Object.entries(TYPES).map(([value, { label }]) => [value, label])], type ?? "", (value) => onchange(value || null));

/** Each of these opens a search, and resolves to the place of the example's target in it. */
async function addTo(place, example, type, position) {
  const { examples = [], type: held } = Search.current.subjects[place] ?? {};
  await Search.current.setSubject(place, { examples: examples.toSpliced(position ?? examples.length, 1, example), type: type ?? held ?? null });
  return place;
}

async function startWith(example, type) {
  await openSearch({ targets: [{ examples: [example], type }], within: Search.current.query.within });
  return 0;
}

/** What can be done with the example, as [label, action]. The last is the default. */
function choices(place, position) {
  const { subjects, query } = Search.current, examples = subjects[0]?.examples.length;
  if (place !== undefined || !Search.current.id) return [["Search", (example, type) => addTo(place ?? 0, example, type, position)]];
  return [
    examples > 0 && examples < server.limits.examples && ["Add as another example", (example) => addTo(0, example)],
    query.targets.length < MOST_TARGETS && ["Must also be in the shot", (example, type) => addTo(subjects.length, example, type)],
    ["New search", startWith],
  ].filter(Boolean);
}

function form(dialog, source, picture, { place, position, end, box: given = null }, used) {
  const held = Search.current.subjects[place]?.type ?? null;
  let box, type = held, byFace = false;
  const kind = typeSelect(type, (value) => { type = value; byFace = false; });
  const { element, mark, reset } = marker(media("picture", source), picture, (drawn, isFace) => {
    if (!held && (isFace || byFace)) type = isFace ? "person" : null;
    [box, byFace, kind.value, reset.disabled] = [drawn, isFace, type ?? "", !drawn];
  });
  mark(given);
  const actions = choices(place, position).map(([label, act], at, all) => button(label, () => {
    used(act({ source, box, end }, type));
    dialog.close();
  }, at === all.length - 1 ? "primary" : "plain"));
  dialog.addEventListener("keydown", commands({ Enter: () => actions.at(-1).click() }));
  element.addEventListener("click", (event) => event.target.matches(".face") && element.focus());
  return [
    h("p.muted", {}, end && `A clip of ${(end - source.time).toFixed(1)} s. Choose Action to find what happens in it. `, picture.faces.length ? "Click a face, or drag a box around the target." : "Drag a box around the target, or use the whole picture."),
    h("div.screen", {}, element),
    h("footer", {}, kind, reset, h("span.spacer"), actions),
  ];
}

/** `source` may be a promise. `options` are a clip's `end`, the target's `place`, and the `position` and `box` of an example to change.
 *  Resolves to the place of the target that got the example, or to null. */
export async function openEditor(source, options = {}) {
  const body = h("div.body", {}, waiting("Reading the picture…"));
  const dialog = openDialog("editor", "Mark what to find", body);
  const closed = new Promise((resolve) => dialog.addEventListener("close", resolve));
  let outcome = null;
  try {
    source = await source;
    fill(body, form(dialog, source, await get("example", source), options, (place) => { outcome = place; }));
    body.querySelector(".marker").focus();
  } catch (error) {
    fill(body, blank("This picture cannot be used", h("p", { role: "alert" }, error.message)));
  }
  await closed;
  return outcome;
}
