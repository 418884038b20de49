// How far indexing has come, and the buttons that start, stop and extend it.

import { button, fill, h } from "../core/dom.js";
import { clock, joined } from "../core/format.js";
import { confirmed } from "../core/overlays.js";
import { refresh, send, server } from "../core/server.js";

const EXTRAS = {
  descriptions: "Search by what is seen, and for actions. The first time, this fetches a model of 813 MB from huggingface.co.",
  speech: "Transcribe the videos that have no subtitles. The first time, this fetches a model of 290 MB from huggingface.co.",
};
const STATES = { idle: "", running: "Indexing", stopped: "Stopped. Finished work is kept.", failed: "Indexing failed.", done: "Up to date." };

const order = (route, body) => send(`indexing/${route}`, body).then(refresh);

async function add(name) {
  if (await confirmed(`Add ${name}?`, h("p", {}, EXTRAS[name]), "Add")) await order("start", { add: [name] });
}

export function indexingPanel({ onlyWhileRunning = false } = {}) {
  const status = h("span", { role: "status" }), bar = h("progress", { "aria-label": "Indexing" }), notices = h("div.facts");
  const toggle = button("", () => order(server.indexing.state === "running" ? "stop" : "start"));
  const extras = Object.keys(EXTRAS).map((name) => [name, button(`Add ${name}`, () => add(name))]);
  const element = h("div.indexing.panel", { hidden: true }, status, bar, h("span.spacer"), toggle, extras.map(([, each]) => each), notices);

  function update() {
    const { state, share, seconds_left: left, folders, add: adding, notices: lines } = server.indexing, isRunning = state === "running";
    element.hidden = onlyWhileRunning && !isRunning;
    status.textContent = !folders.length ? "To index from this page, or add descriptions or speech, start it with: shotseek serve FOLDER"
      : joined(STATES[state], isRunning && share > 0 && `${Math.floor(100 * share)}%`, isRunning && left > 0 && `about ${clock(Math.ceil(left))} left`);
    status.title = folders.join("\n");
    Object.assign(bar, { hidden: !isRunning, value: share });
    Object.assign(toggle, { hidden: !folders.length, textContent: isRunning ? "Stop" : state === "done" ? "Look for new files" : "Resume" });
    for (const [name, each] of extras) {
      each.hidden = !folders.length || onlyWhileRunning || server.extractors.includes(name) || (isRunning && adding.includes(name));
    }
    if (notices.textContent !== lines.join("")) fill(notices, lines.map((line) => h("p", {}, line)));
  }

  return { element, update };
}
