// Every search that has been made, the latest first.

import { h, image } from "../core/dom.js";
import { counted, joined } from "../core/format.js";
import { icon, iconButton } from "../core/icons.js";
import { filterField, liveList } from "../core/lists.js";
import { blank, toast } from "../core/overlays.js";
import { get, media, refresh, send, server, whenChanged } from "../core/server.js";
import { TYPES } from "../search/editor.js";
import { exampleImage } from "../search/panel.js";

function title({ query, people }) {
  const targets = query.targets.map((target, at) =>
    target.describe ?? (target.person ? people[at]?.name ?? "Unnamed person" : TYPES[target.type]?.label ?? "Picture"));
  return [...targets, query.text].filter(Boolean).join(" + ");
}

function picture({ query, people }) {
  const example = query.targets[0]?.examples[0];
  if (people[0]) return image(media("face", { track: people[0].portrait }));
  return example ? exampleImage(example) : icon("search");
}

async function setListed(id, listed) {
  await send(`searches/${id}/listing`, { listed });
  await refresh();
}

async function remove({ id }) {
  await setListed(id, false);
  toast("Taken off the list.", ["Undo", () => setListed(id, true)]);
}

export function searchCard(search) {
  const marks = Object.keys(search.marks).length;
  const asked = new Date(1000 * search.asked).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  return h("article.card.saved.cell", {},
    h("a", { href: `#/search/${search.id}` }, h("span.picture", {}, picture(search)),
      h("span", {}, h("b.line", {}, title(search)), h("span.facts.line", {}, joined(marks && counted(marks, "mark"), search.query.within && "limited", asked)))),
    iconButton("cross", "Take off the list", () => remove(search)));
}

export async function searchesPage() {
  let searches = [];
  const grid = h("div.grid.wide"), none = blank("No search is listed");
  const show = liveList(grid, JSON.stringify, searchCard);
  const { field, filter } = filterField(draw);

  function draw() {
    const shown = filter(searches, title);
    none.hidden = shown.length > 0;
    show(shown);
  }

  const update = whenChanged(["work", "people"], () => get("searches", { top: server.limits.hits }), (loaded) => { searches = loaded; draw(); });
  await update();
  return { element: h("div.page", {}, h("header.bar", {}, h("h1", {}, "Searches"), h("span.spacer"), field), none, grid), update, enter: refresh };
}
