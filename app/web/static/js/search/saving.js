// Saving the query as a topic, and its marks as qrels.

import { button, h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { openDialog, toast } from "../core/overlays.js";
import { post, server } from "../core/server.js";
import { asked, query, setQuietly } from "./query.js";

const WITHDRAWN = -1;

/** The number of the topic that this very query was saved as, if it was. */
const savedAs = () => (query.saved?.asked === JSON.stringify([server.topics, asked()]) ? query.saved.topic : null);

/** The topic is noted before its marks are sent, so that a second try does not save it twice. */
async function save(description, anew) {
  if (anew) {
    const { topic } = await post("topics", { ...asked(), text: query.text || description });
    setQuietly({ saved: { topic, asked: JSON.stringify([server.topics, asked()]), marks: {} } });
  }
  const { topic, marks: earlier } = query.saved;
  const withdrawn = Object.fromEntries(Object.keys(earlier).map((shot) => [shot, WITHDRAWN]));
  await post("marks", { topic, grades: { ...withdrawn, ...query.marks } });
  setQuietly({ saved: { ...query.saved, marks: query.marks } });
}

export function openSaving() {
  const topic = savedAs(), marks = counted(Object.keys(query.marks).length, "mark");
  const description = h("input", { type: "text", maxlength: 1000, placeholder: "this red mug", autofocus: true });
  const submit = h("button.primary", { autofocus: true }, "Save");

  async function finish(anew) {
    submit.disabled = true;
    await save(description.value.trim(), anew).finally(() => { submit.disabled = false; });
    dialog.close();
    toast(`Saved topic ${query.saved.topic} with ${marks}.`);
  }

  const dialog = openDialog("small", topic ? `Update the marks of topic ${topic}` : "Save as a topic",
    h("form", { onsubmit: (event) => { event.preventDefault(); finish(!savedAs()); } },
      !topic && !query.text && h("label", {}, "Description", description),
      h("dl.keys", {}, h("dt", {}, "Topic"), h("dd", {}, server.topics), h("dt", {}, marks), h("dd", {}, server.qrels)),
      query.text && query.targets.length > 0 && h("p.muted", {}, "The words become the topic's text, which counts towards a hit but is not required of it."),
      query.within && h("p.muted", {}, "A topic searches the whole index, not one video."),
      h("footer", {}, topic && button("Save as a new topic", () => finish(true)), submit)));
}
