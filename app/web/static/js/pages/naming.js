// The field in which a person is named.

import { h } from "../core/dom.js";
import { confirmed, toast } from "../core/overlays.js";
import { refresh, send } from "../core/server.js";
import { query, personTarget, setQuietly } from "../search/query.js";

const folded = (name) => name?.normalize().trim().replace(/\s+/g, " ").toLowerCase();

/** Enter or leaving the field saves the name; Esc puts the old one back. */
export function nameField(person, everyone) {
  const field = h("input.name", {
    type: "text", value: person.name, placeholder: "Add a name", "aria-label": "Name", maxlength: 200,
    "data-key": person.portrait, onchange: () => save().finally(revert), onkeydown: (event) => event.key === "Escape" && revert(),
  });
  const revert = () => { field.value = field.defaultValue; };

  async function save() {
    const name = field.value.trim();
    if (!name || name === person.name) return;
    const namesake = everyone.find((other) => other !== person && folded(other.name) === folded(name));
    if (namesake && !(await confirmed(`Merge with ${namesake.name}?`, "Someone has this name already. Giving it again makes the two one person.", "Merge"))) return;
    await send("people/name", { person: person.person, name });
    field.defaultValue = name;
    const renamed = personTarget({ ...person, person: name, name });
    setQuietly({ targets: query.targets.map((target) => (target.person === person.person ? renamed : target)) });
    toast(`Named ${name}.`);
    await refresh();
  }
  return field;
}
