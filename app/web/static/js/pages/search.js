// The Search page: a query beside its hits, or beside the ways to start one.

import { h } from "../core/dom.js";
import { commands } from "../core/keys.js";
import { get, refresh, whenChanged } from "../core/server.js";
import { queryPanel } from "../search/panel.js";
import { resultsOf } from "../search/results.js";
import { openSaving } from "../search/saving.js";
import { Search } from "../search/search.js";
import { welcome } from "../search/welcome.js";

function view(search, panel, beside) {
  return {
    element: h("div.search", {}, panel.element, beside.element),
    enter() {
      Search.current = search;
      panel.words.reset();
      refresh().catch(() => {}); // it may have been left for long; the next poll reports an outage
    },
  };
}

export function startPage() {
  const search = new Search(), panel = queryPanel(search), ways = welcome(search);
  return { ...view(search, panel, ways), update: () => { panel.words.explain(); return ways.update(); } };
}

export async function searchPage(id) {
  const search = new Search(await get(`searches/${encodeURIComponent(id)}`));
  const panel = queryPanel(search);
  const results = resultsOf(search, ({ types }) => panel.showTypes(types));
  const reload = whenChanged(["work", "people", "media"], () => search.reload(), panel.drawPeople);
  return {
    ...view(search, panel, results),
    update: () => Promise.all([reload(), results.update()]),
    keys: commands({ r: results.again, g: results.toggleGrouping, s: () => openSaving(search) }),
  };
}
