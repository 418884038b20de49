// A video on screen, from the file itself or from clips that the server converts. All times are the file's.

import { fill, h } from "../core/dom.js";
import { waiting } from "../core/overlays.js";
import { get, media } from "../core/server.js";

const STOPPING = 0.05; // seconds before an end at which to stop, so that the next shot does not flash up
const PAINTING = 250; // milliseconds in which a frame is normally on screen
const NUDGE = 0.002; // seconds; a time that was rounded down would show the frame before

/** `plan` is the server's answer for the time `from`. Playing stops at the end of `item`, unless the user has left it. */
export function playback(plan, item, from, onchange) {
  const { file } = plan, frame = 1 / file.frame_rate;
  const video = h("video", { playsinline: true, poster: media("thumbnail", { shot: item.shot, time: item.time }), onclick: toggle });
  const note = h("span.note");
  let piece = null; // the span of the clip that is playing, if one is
  let awaited = null; // the time to show once the video has loaded, or has ended its seek
  let limit = item.end, following, turn = 0;

  const offset = () => piece?.[0] ?? 0;
  const now = () => awaited ?? offset() + video.currentTime;
  const frameNumber = () => Math.min(Math.floor(now() / frame + 1e-3), Math.round(file.duration / frame) - 1);
  const start = () => video.play().catch(() => {}); // a browser that forbids autoplay leaves it to the button

  const isLoaded = (time) => !piece || (time >= piece[0] - NUDGE && time < piece[1] - NUDGE);

  /** One seek at a time: Chromium may never end one that interrupts another. */
  function showAwaited() {
    if (awaited === null || !isLoaded(awaited) || !video.readyState || video.seeking) return;
    video.currentTime = awaited - offset() + NUDGE;
    awaited = null;
  }

  function load({ shot, span }, time, plays) {
    piece = span;
    awaited = piece ? Math.min(Math.max(time, piece[0]), piece[1] - frame) : time;
    fill(note, piece && waiting("Converting this shot…"));
    video.src = piece ? media("clip", { shot, time: (piece[0] + piece[1]) / 2 }) : media("video", { file: file.id });
    video.onloadedmetadata = () => {
      showAwaited();
      if (plays) start();
    };
  }

  async function seek(wanted, plays = !video.paused) {
    const time = Math.min(Math.max(wanted, 0), file.duration - frame), mine = ++turn;
    limit = time >= item.start - NUDGE && time < item.end - NUDGE ? item.end : file.duration;
    awaited = time;
    if (isLoaded(time)) {
      showAwaited();
      if (plays) start();
    } else {
      video.pause();
      const other = await get("playback", { file: file.id, time: time + NUDGE });
      if (mine === turn) load(other, time, plays);
    }
    onchange();
  }

  const isAtLimit = () => now() >= limit - frame - STOPPING;

  function follow() {
    showAwaited();
    if (!video.paused && isAtLimit()) {
      video.pause();
      seek(limit - frame, false);
    }
    onchange();
    cancelAnimationFrame(following);
    if (!video.paused) following = requestAnimationFrame(follow);
  }

  /** From the last frame, it plays the shot again. */
  function toggle() {
    if (!video.paused) video.pause();
    else if (isAtLimit()) seek(item.start, true);
    else start();
  }

  async function goOn() {
    if (!piece || piece[1] >= limit - frame) return;
    const next = await get("playback", { file: file.id, time: piece[1] + NUDGE });
    if (next.span[0] > piece[0]) load(next, next.span[0], true);
  }

  let painted = null, repainted = -1, checking;
  const notePainted = () => video.requestVideoFrameCallback?.((_, { mediaTime }) => { painted = mediaTime; notePainted(); });

  /** After seeks in quick succession, Chromium sometimes leaves an earlier one's frame on screen. It is asked once more. */
  function checkPainted() {
    const into = video.currentTime - painted, isWrong = painted !== null && (into < -NUDGE || into > frame);
    if (!isWrong || !video.paused || video.seeking || awaited !== null || repainted === turn) return;
    repainted = turn;
    video.currentTime += NUDGE / 4; // a seek to the very same time would be skipped
  }

  notePainted();
  video.addEventListener("seeked", () => { clearTimeout(checking); checking = setTimeout(checkPainted, PAINTING); });
  video.onloadeddata = () => fill(note);
  video.onplay = video.onpause = video.onseeked = video.ontimeupdate = follow;
  video.onended = goOn;
  video.onerror = () => (piece ? fill(note, h("p", { role: "alert" }, "This shot cannot be played. Check that the file is whole.")) : load(plan, from, true));
  load(plan.direct ? {} : plan, from, true);
  return {
    video, note, seek, toggle, frame,
    /** Of the start of the frame on screen. */
    time: () => frameNumber() * frame,
    step(frames) {
      video.pause();
      seek((frameNumber() + frames) * frame, false);
    },
    release() { // lets go of the connection, of which a browser has only six
      turn += 1;
      video.onerror = null;
      video.removeAttribute("src");
      video.load();
    },
  };
}
