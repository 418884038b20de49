// The player's transport, and its in and out points. A browser's own would show a converted clip's clock.

import { button, fill, h, percent } from "../core/dom.js";
import { clock, exactClock } from "../core/format.js";
import { icon, iconButton } from "../core/icons.js";

/** `marked` is {start, end}, and is changed in place. `onmark` hears of that. */
export function controls(file, playing, marked, onmark) {
  const play = iconButton("play", "Play or pause (Space)", playing.toggle), time = h("span.clock"), range = h("span.marked"), points = h("span.facts");
  const bar = h("input", {
    type: "range", min: 0, max: file.duration, step: "any", "aria-label": "Time in the video", oninput: () => playing.seek(Number(bar.value)),
  });
  const mute = iconButton("sound", "Sound on or off", () => { mute.ariaPressed = playing.video.muted = !playing.video.muted; });

  function drawMarked() {
    Object.assign(range.style, { left: percent(marked.start / file.duration), width: percent((marked.end - marked.start) / file.duration) });
    points.textContent = `${exactClock(marked.start)}–${exactClock(marked.end)}`;
  }

  /** The frame on screen is the first, or the last, that is kept. */
  function mark(edge) {
    const [start, end] = [playing.time(), playing.time() + playing.frame];
    Object.assign(marked, edge === "start" ? { start, end: Math.max(marked.end, end) } : { start: Math.min(marked.start, start), end });
    drawMarked();
    onmark();
  }

  let wasPaused = true;
  function draw() {
    bar.value = playing.time();
    time.textContent = `${exactClock(playing.time())} / ${clock(file.duration)}`;
    if (wasPaused !== playing.video.paused) fill(play, icon((wasPaused = playing.video.paused) ? "play" : "pause"));
  }

  drawMarked();
  const element = h("div.transport", {}, play, time, h("span.track-bar", {}, range, bar), mute,
    h("span.points", {}, button("In", () => mark("start"), "quiet", { title: "Start here (I)" }), points, button("Out", () => mark("end"), "quiet", { title: "End here (O)" })));
  return { element, draw, mark };
}
