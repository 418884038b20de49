// Likely merges and doubtful faces, one at a time, each settled with one key.

import { button, fill, h, image } from "../core/dom.js";
import { screenTime } from "../core/format.js";
import { commands } from "../core/keys.js";
import { blank } from "../core/overlays.js";
import { get, media, whenChanged } from "../core/server.js";
import { edit, undoButton } from "../people/edits.js";

const FACES = 6; // of each person

const keyOf = ({ kind, person, track }) => `${kind} ${person.portrait} ${track}`;

const side = (tracks, title, facts) => h("figure.side.panel", {},
  h("div", {}, tracks.map((track) => image(media("face", { track })))), h("figcaption", {}, h("b", {}, title), h("span.facts", {}, facts)));

/** Their best face, and others from across the collection. */
async function sideOf(person, except) {
  const others = (await get("people/tracks", { person: person.portrait })).map(({ track }) => track).filter((track) => track !== person.portrait);
  const step = Math.max(1, Math.floor(others.length / (FACES - 1)));
  const tracks = [person.portrait, ...others.filter((_, at) => at % step === 0)].filter((track) => track !== except);
  return side(tracks.slice(0, FACES), person.name ?? "Unnamed", screenTime(person));
}

/** What "the same person" and "not the same" do. */
const answers = ({ kind, person, track }) => (kind === "merge"
  ? [() => edit("merge", { people: [person.portrait, track] }), () => edit("dismiss", { tracks: [person.portrait, track] })]
  : [() => edit("dismiss", { tracks: [track] }), () => edit("split", { tracks: [track] })]);

export async function reviewPage() {
  const skipped = new Set(), undo = undoButton(), stage = h("div.review"), count = h("span.muted");
  let suggestions = [], asked = null, turn = 0;

  async function draw() {
    const open = suggestions.filter((each) => !skipped.has(keyOf(each))), [next] = open, mine = ++turn;
    asked = null; // a key never answers a question that is not on screen yet
    const sides = next && await Promise.all([
      next.other ? sideOf(next.other) : side([next.track], "This face", next.track), sideOf(next.person, next.track)]);
    if (mine !== turn) return;
    asked = next;
    stage.ariaBusy = false;
    count.textContent = open.length ? `${open.length} to go` : "";
    fill(stage, !next ? blank("Nothing to review", h("p", {}, "No likely merge or doubtful face is left.")) : [
      h("h2", {}, next.other ? "Are these two the same person?" : "Is this face the same person?"), h("div.sides", {}, sides),
      h("footer", {}, [["Yes", "Y"], ["No", "N"], ["Skip", "S"]].map(([label, key]) =>
        button([label, h("kbd", { "aria-hidden": "true" }, key)], actions[key.toLowerCase()]))),
    ]);
  }

  async function answer(which) {
    if (!asked) return;
    const act = answers(asked)[which];
    asked = null;
    stage.ariaBusy = true;
    await act().catch((error) => { draw(); throw error; });
  }

  const actions = { y: () => answer(0), n: () => answer(1), s: () => asked && skipped.add(keyOf(asked)) && draw() };
  const load = whenChanged(["media", "people"], () => get("people/suggestions"), (loaded) => { suggestions = loaded; draw(); });
  await load();
  return {
    element: h("div.page", {}, h("a", { href: "#/people" }, "← People"),
      h("header.bar", {}, h("h1", {}, "Review"), count, h("span.spacer"), undo.element), stage),
    update: () => Promise.all([load(), undo.update()]),
    keys: commands({ ...actions, u: () => undo.element.click() }),
  };
}
