// The dialog that plays a list of shots, and from whose paused frame a search can start.

import { button, download, fill, h } from "../core/dom.js";
import { clock, joined } from "../core/format.js";
import { iconButton } from "../core/icons.js";
import { commands } from "../core/keys.js";
import { openDialog, waiting } from "../core/overlays.js";
import { media } from "../core/server.js";
import { markButtons, markKeys, speech } from "../search/cards.js";
import { openEditor } from "../search/editor.js";
import { playback } from "./playback.js";

const STEP_SECONDS = 0.04;

/** Play `items[at]`. With `judging`, the items are hits, and can be marked. */
export function openPlayer(items, at, { judging = false } = {}) {
  const screen = h("div.screen"), details = h("div.details"), footer = h("footer");
  const dialog = openDialog("player", "Player", screen, details, footer);
  let playing = null, turn = 0;

  function stop() {
    playing?.release?.();
    playing = null;
  }

  async function show(next) {
    if (!items[next]) return;
    const item = items[(at = next)], mine = ++turn;
    stop();
    fill(screen, waiting());
    const loaded = await playback(item).catch((error) => ({ error }));
    if (mine !== turn || !dialog.open) return loaded.release?.();
    const { file, video, element, error } = loaded;
    playing = error ? null : loaded;
    fill(screen, element ?? [
      h("img.backdrop", { src: media("thumbnail", { shot: item.shot, time: item.time }), alt: "" }),
      h("span.note", {}, h("p", { role: "alert" }, error.message)),
    ]);
    dialog.querySelector("h2").textContent = file?.name ?? item.shot;
    fill(details, h("p.muted", {}, joined(item.shot, item.end > 0 && `${clock(item.start)}–${clock(item.end)}`, item.timecode)), speech(item));
    dialog.focus();
    fill(footer,
      iconButton("left", "Previous (←)", () => show(at - 1)), h("span.muted", {}, `${at + 1} of ${items.length}`),
      iconButton("right", "Next (→)", () => show(at + 1)), judging && markButtons(item.shot), h("span.spacer"),
      video && button("Whole shot", loaded.replay),
      video && button("Download clip", () => download(loaded.clip(), `${item.shot}.mp4`)),
      playing && button(video ? "Search from this frame" : "Search from this picture", searchFromFrame, "primary"));
  }

  async function searchFromFrame() {
    if (!playing) return;
    playing.video?.pause();
    if (await openEditor({ file: playing.file.id, time: playing.time() })) dialog.close();
  }

  const withVideo = (act) => () => playing?.video && act(playing.video);
  const step = (seconds) => withVideo((video) => { video.pause(); video.currentTime += seconds; });
  dialog.addEventListener("keydown", commands({
    ArrowLeft: () => show(at - 1), ArrowRight: () => show(at + 1), f: searchFromFrame,
    " ": withVideo((video) => (video.paused ? video.play() : video.pause())), ",": step(-STEP_SECONDS), ".": step(STEP_SECONDS),
    ...(judging && markKeys(() => items[at].shot)),
  }));
  dialog.addEventListener("close", stop);
  show(at);
}
