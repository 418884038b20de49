// Long lists that change in place, so that what the user has typed, ticked or focused stays as it is.

import { h } from "./dom.js";

const PAGE = 120;

/** Returns a function that shows some items in `container`. Only those near the screen are drawn.
 *  `make(item)` gives an element, whose `update(item)`, if it has one, hears of each later state of that item. */
export function liveList(container, keyOf, make) {
  let items = [], count = PAGE, drawn = new Map();
  const observer = new IntersectionObserver((entries) => {
    if (!entries.at(-1).isIntersecting) return;
    count += PAGE;
    draw(false);
  }, { rootMargin: "800px" });

  function draw(hasChanged) {
    const before = drawn;
    drawn = new Map(items.slice(0, count).map((item) => {
      const element = before.get(keyOf(item));
      if (hasChanged) element?.update?.(item);
      return [keyOf(item), element ?? make(item)];
    }));
    for (const [key, element] of before) if (!drawn.has(key)) element.remove();
    let next = container.firstChild;
    for (const element of drawn.values()) {
      if (element === next) next = next.nextSibling;
      else container.insertBefore(element, next);
    }
    observer.disconnect();
    if (count < items.length) observer.observe(container.lastElementChild);
  }

  return (newItems, { fromTop = false } = {}) => {
    items = newItems;
    if (fromTop) count = PAGE;
    draw(true);
  };
}

/** A list that never changes. */
export function paged(container, items, make) {
  liveList(container, ([at]) => at, ([at, item]) => make(item, at))([...items.entries()]);
  return container;
}

const PLAIN_LETTERS = { ß: "ss", ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", æ: "ae", œ: "oe" };

const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[ßøłđðıæœ]/g, (letter) => PLAIN_LETTERS[letter]);

/** A search field, and `filter(items, textOf)`, which keeps the items that hold its text, whatever the case and accents. */
export function filterField(oninput) {
  const field = h("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name", oninput });
  function filter(items, textOf) {
    const wanted = folded(field.value.trim());
    return wanted ? items.filter((item) => folded(textOf(item) ?? "").includes(wanted)) : items;
  }
  return { field, filter };
}
