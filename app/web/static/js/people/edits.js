// Sending edits of people, one after another, and undoing them.

import { button, h, image } from "../core/dom.js";
import { counted, screenTime } from "../core/format.js";
import { confirmed, toast } from "../core/overlays.js";
import { get, inOrder, media, post, refresh, whenChanged } from "../core/server.js";

const sending = inOrder();

export const edit = (route, body) => sending(async () => {
  const { id, what } = await post(`people/${route}`, body);
  toast(`${what.charAt(0).toUpperCase()}${what.slice(1)}.`, ["Undo", () => undo(id)]);
  await refresh();
});

const undo = (id) => sending(async () => {
  toast(`Undone: ${(await post("people/undo", { edit: id })).what}.`);
  await refresh();
});

/** It names the edit that it would undo, and the server refuses if another tab has made a later one. */
export function undoButton() {
  let last = null;
  const element = button("Undo", () => undo(last.id), "plain", { disabled: true, "aria-label": "Undo the last edit" });
  const update = whenChanged(["people"], () => get("people/last-edit"), (loaded) => {
    last = loaded;
    Object.assign(element, { disabled: !last, title: last ? `Undo (U): ${last.what}` : "" });
  });
  return { element, update };
}

export const portraitOf = (person) => h("figure.face-of", {}, image(media("face", { track: person.portrait })),
  h("figcaption", {}, h("b", {}, person.name ?? "Unnamed"), h("span.facts", {}, screenTime(person))));

/** Show who would become one person, and ask. The first name among them is kept. */
export async function confirmMerge(labels) {
  const { people, together } = await post("people/compare", { people: labels });
  const [kept, ...others] = new Set(people.map(({ name }) => name).filter(Boolean));
  return confirmed(`Merge ${people.length} people?`, [
    h("div.faces-of", {}, people.map(portraitOf)),
    together.length > 0 && h("p.banner", { role: "alert" }, `They are on screen together in ${counted(together.length, "shot")}, so they may well be different people.`),
    h("p", {}, `They become one person${kept ? `, named ${kept}` : ""}${others.length ? ` and no longer ${others.join(" or ")}` : ""}. You can undo that.`),
  ], "Merge");
}
