// The Search page. It is made once, so that its hits are still there after a visit to another page.

import { h } from "../core/dom.js";
import { commands } from "../core/keys.js";
import { toast } from "../core/overlays.js";
import { changes } from "../core/server.js";
import { queryPanel } from "../search/panel.js";
import { edits, isEmpty } from "../search/query.js";
import { results, run, toggleGrouping } from "../search/results.js";
import { openSaving } from "../search/saving.js";

const panel = queryPanel();
const page = h("div.search", {}, panel.element, results);
const keys = commands({ r: () => run(), g: toggleGrouping, s: openSaving });
let started = false;

function update() {
  started = true;
  panel.draw();
  run();
}

export function searchPage() {
  if (!started) update();
  return page;
}

export const searchKeys = (event) => page.isConnected && !isEmpty() && keys(event);

edits.addEventListener("query", update);
changes.addEventListener("people", () => (isEmpty() ? run() : panel.draw()));
// Hits are never reordered under someone who is judging them.
changes.addEventListener("media", () => {
  panel.drawScope();
  if (isEmpty()) run();
  else toast("The index has changed.", ["Search again", () => { location.hash = "#/"; run(); }]);
});
