// Choosing a person, or a place to search in.

import { button, h, image } from "../core/dom.js";
import { counted } from "../core/format.js";
import { moveInGrid } from "../core/keys.js";
import { filterField, liveList } from "../core/lists.js";
import { openDialog } from "../core/overlays.js";
import { get, getLibrary, media } from "../core/server.js";

export const faceButton = (person, onclick) => h("div.cell", {}, button([
  image(media("face", { track: person.portrait })),
  h("span.line", {}, person.name ?? counted(person.shots, "shot")),
], onclick, "portrait"));

function pick(title, items, container, { textOf, tile, chosen }) {
  const show = liveList(container, (item) => item, (item) => tile(item, () => { dialog.close(); chosen(item); }));
  const { field, filter } = filterField(() => show(filter(items, textOf), { fromTop: true }));
  field.autofocus = true;
  const dialog = openDialog("picker", title, field, h("div.scroll", { onkeydown: moveInGrid }, container));
  show(items);
}

export const pickPerson = async (chosen) =>
  pick("Choose a person", await get("people"), h("div.portraits.choices"), { textOf: ({ name }) => name, tile: faceButton, chosen });

/** `chosen` gets the id of a folder or a file, or null for everything. */
export async function pickPlace(chosen) {
  const { folders, files } = await getLibrary();
  const places = [{ id: null, name: "Everything", path: "" }, ...folders.map((folder) => ({ ...folder, name: `${folder.name}/` })), ...files];
  const tile = ({ name, path }, onclick) =>
    h("div.cell", {}, button([h("b.line", {}, name), h("span.facts.line", {}, path)], onclick, "place", { "aria-label": name }));
  pick("Search within", places, h("div.choices"), { textOf: ({ path }) => path, tile, chosen: ({ id }) => chosen(id) });
}
