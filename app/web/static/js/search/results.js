// Running the query, and showing its hits.

import { button, download, fill, h } from "../core/dom.js";
import { counted, joined } from "../core/format.js";
import { blank, failure, waiting } from "../core/overlays.js";
import { post, send, server } from "../core/server.js";
import { openPlayer } from "../pages/player.js";
import { hitCard, showMark } from "./cards.js";
import { asked, clearMarks, edits, isEmpty, marked, query } from "./query.js";
import { openSaving } from "./saving.js";
import { byVideo, tally, timelineRow } from "./timeline.js";
import { welcome } from "./welcome.js";

const FIRST_HITS = 60; // each costs the server a little, and few users look further
const TIMELINES = 6; // above an ungrouped grid

export const results = h("section.results", { "aria-label": "Results" });
const feedback = h("div.dock", { hidden: true });
let found = null, turn = 0, grouped = sessionStorage.grouped === "true";

export async function run(top = FIRST_HITS) {
  const mine = ++turn, began = performance.now();
  const request = { ...asked(), within: query.within || null, right: marked(1), wrong: marked(0), top };
  results.ariaBusy = true;
  if (!found) fill(results, waiting(isEmpty() ? undefined : "Searching…"));
  let content, answer = null;
  try {
    if (isEmpty()) content = await welcome();
    else answer = await post("search", request);
  } catch (error) {
    content = failure("The search could not be run", error, () => run(top));
  }
  if (mine !== turn) return;
  results.ariaBusy = false;
  found = answer && { request, hits: answer.hits, notices: answer.notices, files: new Map(answer.files.map((file) => [file.id, file])), took: performance.now() - began };
  if (found) draw(top > FIRST_HITS ? FIRST_HITS : 0);
  else fill(results, content);
  if (top === FIRST_HITS && results.isConnected) scrollTo(0, 0);
}

export function toggleGrouping() {
  sessionStorage.grouped = grouped = !grouped;
  if (found) draw(0);
}

async function downloadCsv() {
  const address = URL.createObjectURL(await (await send("search.csv", found.request)).blob());
  download(address, "shotseek-results.csv");
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

const byName = ([a], [b]) => a.name.localeCompare(b.name);

function listing({ hits, files }) {
  const videos = byVideo(hits, files);
  const order = grouped ? videos.flatMap(([, its]) => its) : hits;
  const play = (hit) => openPlayer(order, order.indexOf(hit), { judging: true });
  const grid = (some) => h("div.grid", {}, some.map((hit) => hitCard(hit, files.get(hit.file), () => play(hit))));
  if (grouped) {
    return videos.map(([file, its]) => h("section.video", {},
      h("div.timelines", {}, file ? timelineRow(file, its, play) : h("b", {}, "Pictures")), h("p.muted", {}, tally(its)), grid(its)));
  }
  const timed = videos.filter(([file]) => file), more = timed.length - TIMELINES;
  return [
    timed.length > 0 && h("div.timelines.panel", {}, timed.slice(0, TIMELINES).sort(byName).map(([file, its]) => timelineRow(file, its, play)),
      more > 0 && button(`and ${counted(more, "more video")}`, toggleGrouping, "quiet")),
    grid(hits),
  ];
}

/** Unless the user is at work elsewhere, the focus goes to the hit at `focus`, so that the keys work at once. */
function draw(focus) {
  const { hits, notices, request, took } = found;
  const takeFocus = results.contains(document.activeElement) || document.activeElement === document.body;
  if (!hits.length) {
    fill(results, blank("Nothing matches", h("p", {}, ["Try fewer words, or search within everything.", ...notices].join(" "))), feedback);
    return drawMarks();
  }
  fill(results,
    h("header.bar", {}, h("h1", { role: "status" }, tally(hits)), h("span.muted", {}, `${Math.round(took)} ms`), h("span.spacer"),
      button("Group by video", toggleGrouping, "plain", { "aria-pressed": String(grouped) }),
      button("CSV", downloadCsv, "plain", { title: "Download these hits" }), button("Save topic", openSaving)),
    !hits.some((hit) => hit.confident) && h("p.banner", {}, "No hit is confident, so the target may not be in this index. These are the nearest."),
    notices.map((notice) => h("p.banner", {}, notice)),
    listing(found),
    hits.length === request.top && request.top < server.limits.hits
      && h("p.more", {}, button(`Show up to ${counted(server.limits.hits, "hit")}`, () => run(server.limits.hits))),
    feedback);
  drawMarks();
  if (takeFocus) results.querySelectorAll(".hit .screen")[focus]?.focus({ preventScroll: true });
}

function drawMarks() {
  const [right, wrong] = [marked(1).length, marked(0).length];
  document.querySelectorAll(".marks").forEach(showMark);
  feedback.hidden = !right && !wrong;
  fill(feedback, h("span", {}, joined(right && `${right} right`, wrong && `${wrong} wrong`)),
    button("Clear", clearMarks, "quiet"), button("Search again", () => run(), "primary"));
}

edits.addEventListener("marks", drawMarks);
