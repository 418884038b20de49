// The dialog in which a picture becomes an example.

import { button, fill, h, select } from "../core/dom.js";
import { commands } from "../core/keys.js";
import { blank, openDialog, waiting } from "../core/overlays.js";
import { get, media, server } from "../core/server.js";
import { marker } from "./marker.js";
import { MOST_TARGETS, isEmpty, query, restart, setTarget } from "./query.js";

const TYPES = [["", "Any kind"], ["person", "Person"], ["character", "Character"], ["object", "Object"], ["location", "Place"], ["action", "Action"]];

export const typeSelect = (type, onchange) => select("Kind of target", TYPES, type ?? "", (value) => onchange(value || null));

const hasRoom = (target) => target?.examples?.length < server.limits.examples;

function addTo(place, example, type, position) {
  const { examples = [], type: held } = query.targets[place] ?? {};
  setTarget(place, { examples: examples.toSpliced(position ?? examples.length, 1, example), type: type ?? held ?? null });
}

/** What can be done with the example, as [label, action]. The last is the default. */
function choices(place, position) {
  if (place !== undefined) return [["Search", (example, type) => addTo(place, example, type, position)]];
  const { length } = query.targets;
  return [
    hasRoom(query.targets[0]) && ["Add as another example", (example) => addTo(0, example)],
    !isEmpty() && length < MOST_TARGETS && ["Must also be in the shot", (example, type) => addTo(length, example, type)],
    [isEmpty() ? "Search" : "New search", (example, type) => restart({ targets: [{ examples: [example], type }] })],
  ].filter(Boolean);
}

function form(dialog, source, picture, { place, position, box: given = null }) {
  const held = query.targets[place]?.type ?? null;
  let box, type = held, byFace = false;
  const kind = typeSelect(type, (value) => { type = value; byFace = false; });
  const { element, mark, reset } = marker(media("picture", source), picture, (drawn, isFace) => {
    if (!held && (isFace || byFace)) type = isFace ? "person" : null;
    [box, byFace, kind.value, reset.disabled] = [drawn, isFace, type ?? "", !drawn];
  });
  mark(given);
  const actions = choices(place, position).map(([label, act], at, all) => button(label, () => {
    dialog.close("added");
    act({ source, box, width: picture.width, height: picture.height }, type);
  }, at === all.length - 1 ? "primary" : "plain"));
  dialog.addEventListener("keydown", commands({ Enter: () => actions.at(-1).click() }));
  element.addEventListener("click", (event) => event.target.matches(".face") && element.focus());
  return [
    h("p.muted", {}, picture.faces.length ? "Click a face, or drag a box around the target." : "Drag a box around the target, or use the whole picture."),
    h("div.screen", {}, element),
    h("footer", {}, kind, reset, h("span.spacer"), actions),
  ];
}

/** `source` may be a promise. `options` are the target's `place`, and the `position` and `box` of an example to change.
 *  Resolves to whether the example was used. */
export async function openEditor(source, options = {}) {
  const body = h("div.body", {}, waiting("Reading the picture…"));
  const dialog = openDialog("editor", "Mark what to find", body);
  const closed = new Promise((resolve) => dialog.addEventListener("close", resolve));
  try {
    source = await source;
    fill(body, form(dialog, source, await get("example", source), options));
    body.querySelector(".marker").focus();
  } catch (error) {
    fill(body, blank("This picture cannot be used", h("p", { role: "alert" }, error.message)));
  }
  await closed;
  return dialog.returnValue === "added";
}
