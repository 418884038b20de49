// Ticking several things, and the dock that acts on them.

import { button, fill, h } from "../core/dom.js";

/** `actions(chosen)` gives the dock's content. */
export function selection(actions) {
  const chosen = new Set();
  const dock = h("div.dock", { hidden: true });

  function draw() {
    dock.hidden = !chosen.size;
    fill(dock, h("span", {}, `${chosen.size} selected`), button("Cancel", clear, "quiet"), actions([...chosen]));
  }

  function clear() {
    chosen.clear();
    for (const box of dock.parentElement.querySelectorAll(".tick")) box.checked = false;
    draw();
  }

  const tick = (thing, label) => h("input.tick", {
    type: "checkbox", "aria-label": label, checked: chosen.has(thing),
    onchange: (event) => { chosen[event.target.checked ? "add" : "delete"](thing); draw(); },
  });
  return { dock, tick, clear };
}
