// The field in which a person is named.

import { button, fill, h } from "../core/dom.js";
import { confirmMerge, edit } from "./edits.js";

const TAKEN = 409;

/** Enter or leaving the field saves the name, and Esc puts the old one back. `update` never disturbs the user's typing. */
export function nameField(first) {
  let person = first, saved = first.name ?? "", saving = 0;
  const note = h("p.facts.taken", { role: "alert", hidden: true });
  const field = h("input.name", { type: "text", placeholder: "Add a name", "aria-label": "Name", maxlength: 200, onblur: save, onkeydown });
  field.value = saved;

  function onkeydown(event) {
    if (event.key === "Enter" && !event.isComposing) save();
    if (event.key === "Escape") field.value = saved;
  }

  async function save() {
    const name = field.value.trim();
    if (name === saved) return;
    saved = name;
    note.hidden = true;
    saving += 1;
    try {
      await edit("name", { person: person.portrait, name });
    } catch (error) {
      if (field.value.trim() === name) field.value = person.name ?? "";
      saved = person.name ?? "";
      if (error.status !== TAKEN) throw error;
      // A dialog would take the keys of someone who has gone on to the next name.
      fill(note, `Someone else is named ${name}. `, button("Merge them…", () => merge(name), "link")).hidden = false;
    } finally {
      saving -= 1;
    }
  }

  async function merge(name) {
    if (!(await confirmMerge([name, person.portrait]))) return;
    note.hidden = true;
    await edit("merge", { people: [name, person.portrait] });
  }

  function update(now) {
    person = now;
    if (saving || field.value.trim() !== saved || saved === (now.name ?? "")) return;
    field.value = saved = now.name ?? "";
  }

  return { element: [field, note], update };
}
