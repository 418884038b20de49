// The People page: the cast by screen time.

import { fill, h, image, percent } from "../core/dom.js";
import { counted, joined, screenTime } from "../core/format.js";
import { iconButton } from "../core/icons.js";
import { commands } from "../core/keys.js";
import { filterField, liveList } from "../core/lists.js";
import { blank } from "../core/overlays.js";
import { get, media, server, whenChanged } from "../core/server.js";
import { confirmMerge, edit, undoButton } from "../people/edits.js";
import { nameField } from "../people/naming.js";
import { selection } from "../people/selection.js";
import { findPerson } from "../search/search.js";

const sectionOf = (person) => (person.hidden ? "hidden" : person.minor ? "minor" : "main");

/** Those who were there before keep their order, and stay among the minor people when they are named. */
function inPlace(people, before) {
  const now = new Map(people.map((person) => [person.portrait, person]));
  const known = new Set(before.map((person) => person.portrait));
  const staying = before.filter(({ portrait }) => now.has(portrait)).map(({ portrait, minor }) => ({ ...now.get(portrait), minor })).values();
  return people.map((person) => (known.has(person.portrait) ? staying.next().value : person));
}

/** Tab goes from name to name. Shift and Tab reaches a card's other controls. */
function toNextName(event) {
  if (event.key !== "Tab" || event.shiftKey || !event.target.matches(".name")) return;
  const next = event.target.closest(".person").nextElementSibling;
  if (!next) return;
  event.preventDefault();
  next.querySelector(".name").focus();
  next.querySelector(".name").select();
}

function card(first, tick, leader) {
  const { portrait } = first, name = nameField(first), facts = h("span.facts.line"), share = h("span.share");
  const link = h("a", { href: `#/people/${encodeURIComponent(portrait)}` }, image(media("face", { track: portrait })));
  const hide = () => edit("hide", { person: portrait, hidden: !first.hidden });
  const element = h("article.card.person.cell", { onkeydown: commands({ x: () => element.querySelector(".tick").click(), h: hide }) }, link,
    h("div.tools", {}, tick(portrait, "Select to merge"), iconButton("search", "Find this person", () => findPerson(first)),
      iconButton(first.hidden ? "eye" : "hide", first.hidden ? "Bring back" : "Not a face: hide", hide)),
    h("div", {}, name.element, facts, share));
  element.update = (person) => {
    name.update(person);
    link.ariaLabel = `Faces of ${person.name ?? "an unnamed person"}`;
    facts.textContent = screenTime(person);
    share.style.setProperty("--share", percent(Math.min(1, person.seconds / leader().seconds || person.shots / leader().shots)));
  };
  element.update(first);
  return element;
}

export async function peoplePage() {
  let people = [], footage = null;
  const undo = undoButton(), count = h("span.muted"), none = h("div");
  const { field, filter } = filterField(() => draw({ fromTop: true }));
  const chosen = selection({ label: "Merge", key: "m", act: merge, suits: (ids) => ids.length > 1 });
  const sections = Object.entries({ main: null, minor: "seen once or unclearly", hidden: "hidden, as no faces" }).map(([name, note]) => {
    const grid = h("div.grid.wide", { onkeydown: toNextName }), summary = h("summary");
    const show = liveList(grid, (person) => person.portrait, (person) => card(person, chosen.tick, () => people[0]));
    return { name, note, summary, show, element: note ? h(`details.folded.${name}`, {}, summary, grid) : grid };
  });

  async function merge(ids) {
    if (!(await confirmMerge(ids))) return;
    await edit("merge", { people: ids });
    chosen.clear();
  }

  function draw(options) {
    const shown = Object.groupBy(filter(people, ({ name }) => name), sectionOf), listed = people.filter(({ hidden }) => !hidden);
    count.textContent = joined(counted(listed.length, "person", "people"), `${listed.filter(({ name }) => name).length} named`);
    fill(none, !people.length ? blank("No faces yet", h("p", {}, "People appear here when an indexed file shows a face."))
      : !Object.keys(shown).length && blank("No one has that name"));
    for (const { name, note, summary, show, element } of sections) {
      const own = shown[name] ?? [];
      element.hidden = !own.length;
      summary.textContent = `${own.length.toLocaleString("en")} more, ${note}`;
      if (name === "minor" && (!shown.main || field.value)) element.open = true;
      show(own, options);
    }
  }

  const load = whenChanged(["media", "people"], () => get("people", { hidden: true }), (loaded) => {
    const isAtWork = document.activeElement.closest(".person") || !chosen.dock.hidden;
    people = footage === server.revision.media || isAtWork ? inPlace(loaded, people) : loaded;
    footage = server.revision.media;
    chosen.keepOnly(new Set(people.map(({ portrait }) => portrait)));
    draw();
  });
  await load();
  return {
    element: h("div.page", {},
      h("header.bar", {}, h("h1", {}, "People"), count, h("span.spacer"), h("a.plain", { href: "#/review" }, "Review suggestions"), undo.element, field),
      h("p.muted.hint", {}, "By screen time. Tick two or more to merge them, or open one to remove a wrong face."),
      none, sections.map(({ element }) => element), chosen.dock),
    update: () => Promise.all([load(), undo.update()]),
    keys: commands({ ...chosen.keys, u: () => undo.element.click() }),
  };
}
