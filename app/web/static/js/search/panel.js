// The side panel that shows a search's query, and opens the searches that differ from it.

import { button, fill, h, image } from "../core/dom.js";
import { clock, joined } from "../core/format.js";
import { icon, iconButton } from "../core/icons.js";
import { navigate } from "../core/router.js";
import { getLibrary, media, server } from "../core/server.js";
import { TYPES, openEditor, typeSelect } from "./editor.js";
import { choosePicture } from "./intake.js";
import { pickPerson, pickPlace } from "./picker.js";
import { MOST_TARGETS } from "./search.js";
import { asSaid, canDescribe, inWords } from "./words.js";

export function exampleImage({ source, box }) {
  const [x, y, w, tall] = box ?? [];
  return image(media("example", { ...source, x, y, w, h: tall }));
}

const group = (title, ...children) => h("div.group", { role: "group", "aria-label": title }, h("span.eyebrow", {}, title), children);

function exampleTile(search, place, position) {
  const target = search.subjects[place], example = target.examples[position];
  const examples = target.examples.toSpliced(position, 1);
  return h("div.example", {},
    button([exampleImage(example), example.end && h("span.tag.time", {}, clock(Math.ceil(example.end - example.source.time)))],
      () => openEditor(example.source, { place, position, box: example.box, end: example.end }), "crop", { "aria-label": `Change example ${position + 1}` }),
    iconButton("cross", `Remove example ${position + 1}`, () => search.setSubject(place, examples.length ? { ...target, examples } : null), "corner"));
}

function slot(search, place) {
  const target = search.subjects[place];
  if (!target) {
    return h("div.pair", {}, button([icon("picture"), "Picture"], () => choosePicture(place)),
      button([icon("person"), "Person"], () => pickPerson(({ portrait }) => search.setSubject(place, { person: portrait }))));
  }
  if (target.person) return h("div.chosen", { "data-place": place }, h("img", { alt: "" }), h("b.line"), iconButton("cross", "Remove the person", () => search.setSubject(place, null)));
  return [
    h("div.examples", {}, target.examples.map((_, position) => exampleTile(search, place, position)),
      target.examples.length < server.limits.examples
        && button("+", () => choosePicture(place), "add", { "aria-label": "Add an example", title: "Add an example" })),
    Object.assign(typeSelect(target.type, (type) => search.setSubject(place, { ...target, type })), { name: `kind-${place}` }),
  ];
}

function wordsBox(search) {
  const field = h("input", { type: "search", name: "words", "aria-label": "Words", maxlength: 1000 });
  const hint = h("p.facts");
  const submit = (event) => { event.preventDefault(); search.revise(); };
  const description = search.query.targets.find((target) => target.describe)?.describe;

  function explain() {
    const describes = canDescribe(search.subjects);
    field.placeholder = describes ? 'A rocket, or "lift-off"' : 'Words, or "a phrase"';
    if (search.hasUnusedWords) fill(hint, h("b", {}, "Press Enter to use these words."));
    else if (description) fill(hint, joined(`Seen: ${description}`, search.query.text && `Said: ${search.query.text}`));
    else fill(hint, describes ? "Describe what is seen. Put what is said in quotes." : "What is said, or is in the file's name.");
  }

  field.addEventListener("input", () => {
    search.typed = field.value;
    explain();
  });
  const instead = description && button("Look in what is said instead", () => { search.typed = asSaid(field.value); search.revise(); }, "link");
  return {
    element: group("Words", h("form.words", { onsubmit: submit }, field, iconButton("search", "Search for the words", submit)), hint, instead),
    explain,
    reset() {
      field.value = search.typed = inWords(search.query);
      explain();
    },
  };
}

export function queryPanel(search) {
  const words = wordsBox(search), { within, targets } = search.query;
  const scope = button(h("span.line", {}, "Everything"), () => pickPlace((id) => search.revise({ within: id })), "plain", { "aria-label": "Within" });
  const places = [...search.subjects.keys(), ...(targets.length < MOST_TARGETS ? [search.subjects.length] : [])];
  const element = h("aside.query.panel", { "aria-label": "Query" }, words.element,
    places.map((place) => group(place ? "Also in the shot" : "Find", slot(search, place))),
    search.id && [group("Within", scope), h("div.pair", {}, button("New search", () => navigate("#/"), "quiet"), h("a.all", { href: "#/searches" }, "All searches"))]);

  if (within) {
    getLibrary().then(({ files, folders }) => fill(scope.firstChild, [...folders, ...files].find(({ id }) => id === within)?.name ?? "A place that is gone"));
  }

  function drawPeople() {
    for (const chosen of element.querySelectorAll(".chosen")) {
      const person = search.people[chosen.dataset.place];
      if (person) chosen.firstChild.src = media("face", { track: person.portrait });
      fill(chosen.children[1], person ? person.name ?? "Unnamed" : "No longer in the index");
    }
  }

  /** Say what the search took each target of "Any kind" for. */
  function showTypes(types) {
    search.subjects.forEach((target, place) => {
      if (target.type || target.person) return;
      element.querySelector(`[name=kind-${place}] option`).textContent = `Any kind: taken for ${TYPES[types[place]].taken}`;
    });
  }

  drawPeople();
  return { element, words, drawPeople, showTypes };
}
