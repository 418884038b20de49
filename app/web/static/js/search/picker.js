// Choosing a person of the index.

import { button, fill, h, image, paged } from "../core/dom.js";
import { counted } from "../core/format.js";
import { moveInGrid } from "../core/keys.js";
import { openDialog } from "../core/overlays.js";
import { get, media } from "../core/server.js";
import { personTarget, setTarget } from "./query.js";

export const faceButton = (person, onclick) => h("div.cell", {}, button([
  image(media("face", { track: person.portrait })),
  h("span.line", {}, person.name ?? counted(person.shots, "shot")),
], onclick, "portrait"));

export const namedLike = (people, text) =>
  text.trim() ? people.filter(({ name }) => name?.toLowerCase().includes(text.trim().toLowerCase())) : people;

export async function pickPerson(place) {
  const people = await get("people");
  const list = h("div.scroll", { onkeydown: moveInGrid });
  const tile = (person) => faceButton(person, () => { dialog.close(); setTarget(place, personTarget(person)); });
  const draw = (shown) => fill(list, shown.length ? paged(h("div.portraits"), shown, tile) : h("p.muted", {}, "No one is found."));
  const dialog = openDialog("picker", "Choose a person", h("input", {
    type: "search", placeholder: "Filter by name", "aria-label": "Filter by name", autofocus: true,
    oninput: (event) => draw(namedLike(people, event.target.value)),
  }), list);
  draw(people);
}
