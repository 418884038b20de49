// Changing the bin of selects.

import { toast } from "../core/overlays.js";
import { navigate } from "../core/router.js";
import { inOrder, post, refresh } from "../core/server.js";

const sending = inOrder();

const change = (route, body) => sending(() => post(`bin/${route}`, body).then(refresh));

/** Add a select, or change the one with its id. */
export const putSelect = ({ id, shot, start, end }, place) => change("put", { item: { id, shot, start, end }, place });

export async function addSelect(select) {
  await putSelect({ ...select, id: crypto.getRandomValues(new Uint32Array(2)).join("-") });
  toast("Added to the bin.", ["Open the bin", () => navigate("#/bin")]);
}

export async function removeSelect(select, place) {
  await change("remove", { id: select.id });
  toast("Taken out of the bin.", ["Undo", () => putSelect(select, place)]);
}
