// The People page: the cast by screen time.

import { button, fill, h, image, paged, percent } from "../core/dom.js";
import { clock, counted, joined } from "../core/format.js";
import { iconButton } from "../core/icons.js";
import { blank, confirmed, toast } from "../core/overlays.js";
import { get, media, refresh, send } from "../core/server.js";
import { namedLike } from "../search/picker.js";
import { personTarget, restart } from "../search/query.js";
import { nameField } from "./naming.js";
import { selection } from "./selection.js";

export const screenTime = (person) => joined(person.seconds >= 1 && clock(person.seconds), counted(person.shots, "shot"));

export const findPerson = (person) => restart({ targets: [personTarget(person)] });

export async function peoplePage() {
  const people = await get("people");
  if (!people.length) return blank("No faces yet", h("p", {}, "People appear here when an indexed file shows a face."));
  const list = h("div");
  const { dock, tick, clear } = selection((chosen) => button("Merge", () => merge(chosen), "primary", { disabled: chosen.length < 2 }));

  async function merge(chosen) {
    const name = chosen.find((person) => person.name)?.name;
    const outcome = name ? `They become one person, named ${name}.` : "They become one person.";
    if (!(await confirmed(`Merge ${chosen.length} people?`, outcome, "Merge"))) return;
    await send("people/merge", { people: chosen.map(({ person }) => person) });
    clear();
    toast("Merged.");
    await refresh();
  }

  const card = (person) => h("article.card.person.cell", {},
    h("a", { href: `#/people/${encodeURIComponent(person.portrait)}`, "aria-label": `Faces of ${person.name ?? "an unnamed person"}` },
      image(media("face", { track: person.portrait }))),
    h("div", {}, nameField(person, people), h("span.facts.line", {}, screenTime(person)),
      h("span.share", { style: { "--share": percent(person.seconds / people[0].seconds || person.shots / people[0].shots) } })),
    h("div.tools", {}, tick(person, "Select to merge"), iconButton("search", "Find this person", () => findPerson(person))));

  const grid = (some) => some.length > 0 && paged(h("div.grid.wide"), some, card);

  function draw(shown) {
    const main = shown.filter((person) => !person.minor), minor = shown.filter((person) => person.minor);
    if (!shown.length) return fill(list, blank("No one has that name"));
    // With no one else to show, the minor people are not folded away.
    fill(list, grid(main), minor.length > 0 && h("details.minor", { open: !main.length },
      h("summary", {}, `${counted(minor.length, "more person", "more people")}, seen once or unclearly`), grid(minor)));
  }

  draw(people);
  return h("div.page", {},
    h("header.bar", {}, h("h1", {}, "People"),
      h("span.muted", {}, joined(counted(people.length, "person", "people"), `${people.filter(({ name }) => name).length} named`)),
      h("span.spacer"),
      h("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name", oninput: (event) => draw(namedLike(people, event.target.value)) })),
    h("p.muted.hint", {}, "By screen time. Tick two or more to merge them, or open one to remove a wrong face."),
    list, dock);
}
