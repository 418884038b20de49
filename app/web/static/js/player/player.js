// The dialog that plays a list of shots. A search or a select can start from it.

import { button, download, fill, frame, h } from "../core/dom.js";
import { clock, joined } from "../core/format.js";
import { iconButton } from "../core/icons.js";
import { commands } from "../core/keys.js";
import { openDialog, waiting } from "../core/overlays.js";
import { closeOnBack } from "../core/router.js";
import { get, media } from "../core/server.js";
import { outlines, speech } from "../search/cards.js";
import { openEditor } from "../search/editor.js";
import { markButtons, markKeys } from "../search/marks.js";
import { controls } from "./controls.js";
import { playback } from "./playback.js";
import { addSelect } from "./selects.js";
import { transcript } from "./transcript.js";

const BOX_SECONDS = 0.6; // around its moment; any later, the target has moved
const LEAST_PLAYED = 1; // seconds

function stillScene(item, { file }) {
  return {
    picture: frame(file, h("img", { src: media("picture", { file: file.id }), alt: "" }), outlines(item, file)),
    actions: { f: ["Search from this picture", () => openEditor({ file: file.id })] },
  };
}

function videoScene(item, plan, from, ontrim) {
  const { file } = plan, boxes = outlines(item, file), marked = { start: item.in ?? item.start, end: item.out ?? item.end };
  const playing = playback(plan, item, from, () => {
    for (const box of boxes) box.hidden = Math.abs(playing.time() - item.time) > BOX_SECONDS;
    transport.draw();
    said.follow(playing.time());
  });
  const transport = controls(file, playing, marked, () => ontrim?.(marked)), said = transcript(file, playing.seek);
  const searchFrom = (time, end) => { playing.video.pause(); openEditor({ file: file.id, time }, { end }); };
  transport.draw();
  return {
    picture: frame(file, playing.video, boxes, playing.note), beside: said.element, below: transport.element, release: playing.release,
    actions: {
      w: ["Whole shot", () => playing.seek(item.start, true)],
      d: ["Download clip", () => download(media("clip", { shot: item.shot, time: playing.time() }), `${item.shot}.mp4`)],
      ...(!ontrim && { b: ["Add to bin", () => addSelect({ shot: item.shot, ...marked })] }),
      c: ["Search with this clip", () => searchFrom(marked.start, marked.end)],
      f: ["Search from this frame", () => searchFrom(playing.time())],
    },
    keys: { " ": playing.toggle, ",": () => playing.step(-1), ".": () => playing.step(1), i: () => transport.mark("start"), o: () => transport.mark("end") },
  };
}

const failedScene = (item, error) => ({
  picture: [h("img.backdrop", { src: media("thumbnail", { shot: item.shot, time: item.time }), alt: "" }), h("span.note", {}, h("p", { role: "alert" }, error.message))],
  actions: {},
});

/** Play `items[at]`. Each is {shot, start, end, time}, and may have boxes, `in`, `out`, and the time to play `from`.
 *  With a `search`, they are its hits, and can be marked. `ontrim` hears of new in and out points. */
export function openPlayer(items, at, { search, ontrim } = {}) {
  const screen = h("div.screen"), stage = h("div.stage", {}, screen), details = h("div.details"), footer = h("footer");
  const dialog = openDialog("player", "Player", stage, details, footer);
  let scene = null, turn = 0;

  function stop() {
    scene?.release?.();
    scene = null;
  }

  async function show(next) {
    if (!items[next]) return;
    const item = items[(at = next)], mine = ++turn;
    const from = item.from ?? Math.min(item.time, Math.max(item.start, item.end - LEAST_PLAYED));
    stop();
    fill(screen, waiting());
    const plan = await get("playback", { shot: item.shot, time: from }).catch((error) => ({ error }));
    if (mine !== turn || !dialog.open) return;
    scene = plan.error ? failedScene(item, plan.error) : plan.file.still ? stillScene(item, plan) : videoScene(item, plan, from, ontrim);
    fill(stage, fill(screen, scene.picture), scene.beside);
    dialog.querySelector("h2").textContent = plan.file?.name ?? item.shot;
    fill(details, scene.below, h("p.muted", {}, joined(item.shot, item.end > 0 && `${clock(item.start)}–${clock(item.end)}`, item.timecode)), speech(item));
    dialog.focus();
    fill(footer,
      iconButton("left", "Previous (←)", () => show(at - 1)), h("span.muted", {}, `${at + 1} of ${items.length}`),
      iconButton("right", "Next (→)", () => show(at + 1)), search && markButtons(search, item), h("span.spacer"),
      Object.entries(scene.actions).map(([key, [label, act]]) => button(label, act, key === "f" ? "primary" : "plain", { title: key.toUpperCase() })));
  }

  dialog.addEventListener("keydown", (event) => commands({
    ArrowLeft: () => show(at - 1), ArrowRight: () => show(at + 1), ...scene?.keys, ...(search && markKeys(search, () => items[at])),
    ...Object.fromEntries(Object.entries(scene?.actions ?? {}).map(([key, [, act]]) => [key, act])),
  })(event));
  // What the pointer has pressed must not keep the focus, or Space would press it again in place of playing.
  dialog.addEventListener("click", (event) => event.detail > 0 && dialog.contains(document.activeElement) && dialog.focus());
  dialog.addEventListener("close", stop);
  closeOnBack(dialog);
  show(at);
}
