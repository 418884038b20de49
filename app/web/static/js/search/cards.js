// One hit: its thumbnail, where it is and why it matched.

import { button, frame, h, image, placed } from "../core/dom.js";
import { clock, joined } from "../core/format.js";
import { commands } from "../core/keys.js";
import { media } from "../core/server.js";
import { addSelect } from "../player/selects.js";
import { markButtons, markKeys } from "./marks.js";

/** Channels in plain words. Any other goes by its own name. */
const REASONS = {
  face: "face", "classic-face": "face", sift: "details", whole: "overall look", patches: "parts",
  reranked: "parts", chained: "like other hits", rgb: "colour", colour: "colour", text: "words", gist: "overall look",
};
const WORTH_NAMING = 0.2; // of the score

/** The kinds of evidence that made most of the score, the largest first. A "+" marks a channel's second round. */
function reasons({ channels }) {
  const shares = new Map();
  for (const [channel, share] of Object.entries(channels)) {
    const name = channel.replace("+", ""), reason = REASONS[name] ?? name;
    shares.set(reason, (shares.get(reason) ?? 0) + Math.max(share, 0));
  }
  const total = [...shares.values()].reduce((sum, share) => sum + share, 0);
  return [...shares].filter(([, share]) => share > WORTH_NAMING * total).sort((a, b) => b[1] - a[1]).map(([reason]) => reason);
}

function why(hit) {
  const [certainty, evidence] = [hit.confident ? "Confident" : "Unsure", reasons(hit).join(", ")];
  return evidence ? [h("span.certainty", {}, `${certainty} · `), evidence] : certainty;
}

const breakdown = (hit) =>
  [`${hit.shot}: score ${hit.score.toFixed(3)}`, hit.probability !== null && `probability ${hit.probability.toFixed(2)}`,
    ...Object.entries(hit.channels).map(([name, share]) => `${name} ${share.toFixed(3)}`)].filter(Boolean).join("\n");

export const speech = (hit) =>
  hit.speech?.length > 0 && h("p.speech", {}, hit.speech.map(([text, matches]) => (matches ? h("mark", {}, text) : text)),
    hit.transcribed && h("span.facts", {}, " (machine-made)"));

/** One outline for each instance. A face track has a single `box`. */
export const outlines = (hit, file) =>
  (hit.boxes ?? [hit.box].filter(Boolean)).map((box) => h(hit.confident ? "span.match" : "span.match.unsure", { style: placed(box, file) }));

export function hitCard(search, hit, file, play) {
  const when = !file.still && (hit.timecode ?? clock(hit.time));
  const keys = { ...markKeys(search, () => hit), b: () => addSelect({ shot: hit.shot, start: hit.in, end: hit.out }) };
  return h("article.card.hit.cell", { onkeydown: commands(keys), "data-file": file.id },
    button([
      frame(file, image(media("thumbnail", { shot: hit.shot, time: hit.time })), outlines(hit, file)),
      h("span.tag.rank", {}, String(hit.rank)), when && h("span.tag.time", {}, when), h("span.tag.offline", { hidden: true }, "Offline"),
    ], play, "screen", { "aria-label": joined(`Play hit ${hit.rank}`, file.name, when) }),
    h("div.caption", {},
      h("b.line", { title: file.path }, file.name),
      h(hit.confident ? "span.why.line" : "span.why.line.unsure", { title: breakdown(hit) }, why(hit)), markButtons(search, hit)),
    speech(hit));
}
