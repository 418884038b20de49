// Ticking several things, and the dock that acts on them.

import { button, h } from "../core/dom.js";

/** The `action` is a button's label, its key, what it does with the chosen ids, and whether it `suits` them. */
export function selection({ label, key, act, suits }) {
  const chosen = new Set();
  const count = h("span");
  const main = button([label, h("kbd", { "aria-hidden": "true" }, key.toUpperCase())], () => act([...chosen]), "primary");
  const dock = h("div.dock", { hidden: true }, count, button("Cancel", clear, "quiet"), main);

  function draw() {
    dock.hidden = !chosen.size;
    count.textContent = `${chosen.size} selected`;
    main.disabled = !chosen.size || !suits([...chosen]);
  }

  function clear() {
    chosen.clear();
    for (const box of dock.parentElement.querySelectorAll(".tick")) box.checked = false;
    draw();
  }

  /** Forget what is no longer there. */
  function keepOnly(ids) {
    for (const id of chosen) if (!ids.has(id)) chosen.delete(id);
    draw();
  }

  const tick = (id, name) => h("input.tick", {
    type: "checkbox", "aria-label": name, checked: chosen.has(id),
    onchange: (event) => { chosen[event.target.checked ? "add" : "delete"](id); draw(); },
  });
  draw();
  return { dock, tick, clear, keepOnly, keys: { [key]: () => main.click() } };
}
