// Saving a search as a topic, and its marks as qrels.

import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { openDialog, toast } from "../core/overlays.js";
import { get, post, server } from "../core/server.js";

export async function openSaving(search) {
  const route = `searches/${search.id}/topic`;
  await search.settled();
  const { topic, unmarked } = await get(route);
  if (document.querySelector("dialog[open]")) return; // it was asked for twice
  const title = h("input", { type: "text", maxlength: 1000, placeholder: "this red mug", autofocus: true });
  const withdraw = h("input.tick", { type: "checkbox" });
  const submit = h("button.primary", { autofocus: true }, "Save");

  async function save(event) {
    event.preventDefault();
    submit.disabled = true;
    const done = await post(route, { title: title.value, withdraw: withdraw.checked }).finally(() => { submit.disabled = false; });
    dialog.close();
    toast(`Saved topic ${done.topic} with ${counted(done.saved, "mark")}${done.withdrawn ? `, and withdrew ${done.withdrawn}` : ""}.`);
  }

  const dialog = openDialog("small", topic ? `Update the marks of topic ${topic}` : "Save as a topic",
    h("form", { onsubmit: save },
      !topic && h("label", {}, "Title", title),
      h("dl.keys", {}, h("dt", {}, "Topic"), h("dd", {}, server.topics), h("dt", {}, counted(search.marks.size, "mark")), h("dd", {}, server.qrels)),
      search.hasUnusedWords && h("p.banner", {}, "The words that you have typed are not in this search yet, and are not saved."),
      unmarked > 0 && h("label.choice", {}, withdraw, `Withdraw ${counted(unmarked, "saved verdict")} on shots that have no mark now`),
      h("footer", {}, submit)));
}
