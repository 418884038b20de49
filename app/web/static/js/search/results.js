// Running a search, and showing its hits.

import { button, fill, h, saveAs } from "../core/dom.js";
import { counted } from "../core/format.js";
import { blank, failure, waiting } from "../core/overlays.js";
import { get, send, server } from "../core/server.js";
import { openPlayer } from "../player/player.js";
import { hitCard } from "./cards.js";
import { marksDock } from "./marks.js";
import { openSaving } from "./saving.js";
import { byVideo, tally, timelineRow } from "./timeline.js";

const FIRST_HITS = 60; // each costs the server a little, and few users look further
const TIMELINES = 6; // above an ungrouped grid
const PHONE = matchMedia("(max-width: 760px)"); // on which the hits lie below the query

const byName = ([a], [b]) => a.name.localeCompare(b.name);

function doubt({ hits, ruled_out: ruledOut }, { text, within }) {
  if (hits.some((hit) => hit.confident)) return null;
  const limits = [text && "The words", within && "Within"].filter(Boolean).join(" and ");
  if (ruledOut) return `${limits} rule${text ? "" : "s"} out ${counted(ruledOut, "confident hit")}.`;
  return hits.length ? "No hit is confident, so the target may not be in this index. These are the nearest." : null;
}

/** `onanswer` hears of each answer. */
export function resultsOf(search, onanswer) {
  const element = h("section.results", { "aria-label": "Results", "aria-busy": "true" }, waiting("Searching…"));
  const stale = h("p.banner", { hidden: true }, "The index has changed. ", button("Search again", again, "link"));
  const dock = marksDock(search, again);
  let found = null, turn = 0, revision = null, grouped = sessionStorage.grouped === "true";

  /** Unless it is `inPlace`, the user has asked for it, and is taken to the first new hit. */
  async function run({ top = FIRST_HITS, inPlace = false } = {}) {
    const mine = ++turn, began = performance.now();
    element.ariaBusy = true;
    revision = { ...server.revision };
    await search.settled();
    const answer = await get(`searches/${search.id}/hits`, { top }).catch((error) => ({ error }));
    if (mine !== turn) return;
    element.ariaBusy = false;
    stale.hidden = true;
    found = answer.error ? null : { ...answer, files: new Map(answer.files.map((file) => [file.id, file])), took: performance.now() - began };
    if (!found) {
      if (!answer.error.status) revision = null; // it runs again when the server is back
      return void fill(element, failure("The search could not be run", answer.error, () => run({ top })), dock);
    }
    onanswer(answer);
    draw(inPlace ? null : top > FIRST_HITS ? FIRST_HITS : 0);
    if (inPlace || top > FIRST_HITS || !element.isConnected) return;
    if (PHONE.matches) element.scrollIntoView();
    else scrollTo(0, 0);
  }

  function again() {
    return search.hasUnusedWords ? search.revise() : run();
  }

  /** New footage never reorders the hits under someone who is judging them. An edit of people does, since it makes some wrong. */
  function update() {
    if (!revision) return run();
    const hasNewMedia = revision.media !== server.revision.media, hasNewPeople = revision.people !== server.revision.people;
    if (found?.hits.length ? hasNewPeople && found.types.includes("person") : hasNewMedia || hasNewPeople) {
      return run({ top: found?.feedback.top, inPlace: true });
    }
    stale.hidden = !hasNewMedia;
  }

  function toggleGrouping() {
    sessionStorage.grouped = grouped = !grouped;
    if (found) draw(0);
  }

  const downloadCsv = async () => saveAs(await (await send("search.csv", { ...search.query, ...found.feedback })).blob(), "shotseek-results.csv");

  function listing({ hits, files }) {
    const videos = byVideo(hits, files);
    const order = grouped ? videos.flatMap(([, its]) => its) : hits;
    const play = (hit) => openPlayer(order, order.indexOf(hit), { search });
    const grid = (some) => h("div.grid", {}, some.map((hit) => hitCard(search, hit, files.get(hit.file), () => play(hit))));
    if (grouped) {
      return videos.map(([file, its]) => h("section.video", {},
        h("div.timelines", {}, file ? timelineRow(file, its, play) : h("b", {}, "Pictures")), h("p.muted", {}, tally(its)), grid(its)));
    }
    const timed = videos.filter(([file]) => file), more = timed.length - TIMELINES;
    return [
      timed.length > 0 && h("div.timelines.panel.overview", {}, timed.slice(0, TIMELINES).sort(byName).map(([file, its]) => timelineRow(file, its, play)),
        more > 0 && button(`and ${counted(more, "more video")}`, toggleGrouping, "quiet")),
      grid(hits),
    ];
  }

  /** Unless the user is at work elsewhere, the focus goes to the hit at `focus`, so that the keys work at once. */
  function draw(focus) {
    const { hits, notices, feedback, took } = found;
    const takesFocus = element.contains(document.activeElement) || document.activeElement === document.body;
    const warnings = [doubt(found, search.query), ...notices].filter(Boolean);
    if (!hits.length) return fill(element, blank("Nothing matches", h("p", {}, [...warnings, "Try fewer words, or search within everything."].join(" "))), dock);
    fill(element,
      h("header.bar", {}, h("h1", { role: "status" }, tally(hits)), h("span.muted", {}, `${Math.round(took)} ms`), h("span.spacer"),
        button("Group by video", toggleGrouping, "plain", { "aria-pressed": String(grouped) }),
        button("CSV", downloadCsv, "plain", { title: "Download these hits" }), button("Save topic", () => openSaving(search))),
      stale, warnings.map((warning) => h("p.banner", {}, warning)),
      listing(found),
      hits.length === feedback.top && feedback.top < server.limits.hits
        && h("p.more", {}, button(`Show up to ${counted(server.limits.hits, "hit")}`, () => run({ top: server.limits.hits }))),
      dock);
    if (takesFocus) element.querySelectorAll(".hit .screen")[focus]?.focus({ preventScroll: true });
  }

  return { element, again, update, toggleGrouping };
}
