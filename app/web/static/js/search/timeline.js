// Where in a video its hits lie.

import { h, percent } from "../core/dom.js";
import { clock, counted, joined } from "../core/format.js";

/** The hits of each file, the file with the best hit first. Stills share the key null. */
export const byVideo = (hits, files) => [...Map.groupBy(hits, (hit) => (files.get(hit.file).still ? null : files.get(hit.file)))];

export function tally(hits) {
  const sure = hits.filter((hit) => hit.confident).length;
  return joined(counted(hits.length, "hit"), `${sure ? sure.toLocaleString("en") : "none"} confident`);
}

/** The marks are short cuts for the pointer: the keyboard reaches the same hits in the grid. */
export const timeline = (file, hits, play) => h("div.timeline", { role: "group", "aria-label": `Hits in ${file.name}` },
  hits.map((hit) => h(hit.confident ? "button" : "button.unsure", {
    type: "button", tabindex: -1, title: `Hit ${hit.rank} at ${clock(hit.time)}`, onclick: () => play(hit),
    style: { left: percent(hit.in / file.duration), width: percent((hit.out - hit.in) / file.duration) },
  })));

export const timelineRow = (file, hits, play) => [
  h("a.line", { href: `#/library/${encodeURIComponent(file.id)}`, title: file.path }, file.name),
  timeline(file, hits, play),
  h("span.muted", {}, clock(file.duration)),
];
