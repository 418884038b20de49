// One shot on screen: a still, the video file itself, or a clip that the server converts.

import { fill, frame, h } from "../core/dom.js";
import { waiting } from "../core/overlays.js";
import { get, media } from "../core/server.js";
import { outlines } from "../search/cards.js";

const BOX_SECONDS = 0.6; // around its moment; any later, the target has moved
const LAST_FRAME = 0.06; // seconds before a shot's end at which to stop, so that the next one does not show
const NUDGE = 0.002; // seconds; a time that was rounded down would show the frame before

/** `item` is {shot, start, end, time} and perhaps a box. Times in and out are those of the file, even for a clip. */
export async function playback(item) {
  const { shot, time } = item;
  const { file, direct, span } = await get("playback", { shot, time });
  const boxes = outlines(item, file);
  if (file.still) {
    return { file, element: frame(file, h("img", { src: media("picture", { file: file.id }), alt: "" }), boxes), time: () => 0 };
  }
  const video = h("video", { controls: true, playsinline: true, controlslist: "nodownload", poster: media("thumbnail", { shot, time }) });
  const note = h("span.note");
  const clip = (at) => media("clip", { shot, time: at });
  let piece = null, stopAtEnd = true; // `piece` is the span of the clip that is playing, if one is
  let following;
  const now = () => (piece?.[0] ?? 0) + video.currentTime;

  function load(newPiece, from) {
    piece = newPiece;
    fill(note, piece && waiting("Converting this shot…"));
    video.src = piece ? clip((piece[0] + piece[1]) / 2) : media("video", { file: file.id });
    video.onloadedmetadata = () => {
      video.currentTime = from - (piece?.[0] ?? 0) + NUDGE;
      video.play().catch(() => {}); // a browser that forbids autoplay still shows its own button
    };
  }

  function follow() {
    for (const box of boxes) box.hidden = Math.abs(now() - time) > BOX_SECONDS;
    if (!piece && stopAtEnd && !video.paused && now() >= item.end - LAST_FRAME) {
      stopAtEnd = false;
      video.pause();
    }
    cancelAnimationFrame(following);
    if (!video.paused) following = requestAnimationFrame(follow);
  }

  video.onloadeddata = () => fill(note);
  video.onplay = video.onseeked = follow;
  video.onseeking = () => { stopAtEnd = now() >= item.start && now() < item.end - LAST_FRAME; };
  video.onerror = () => (piece ? fill(note, h("p", { role: "alert" }, "This shot cannot be played. Check that the file is whole.")) : load(span, time));
  video.onended = async () => {
    if (piece && piece[1] < item.end - LAST_FRAME) load((await get("playback", { shot, time: piece[1] + LAST_FRAME })).span, piece[1]);
  };
  load(direct ? null : span, time);
  return {
    file, video, element: frame(file, video, boxes, note),
    time: () => Math.max(0, Math.min(video.readyState ? now() : time, (piece?.[1] ?? file.duration) - 2 * NUDGE)),
    release() { // lets go of the connection, of which a browser has only six
      video.removeAttribute("src");
      video.load();
    },
    clip: () => clip(video.readyState ? now() : time),
    replay: () => load(piece, piece?.[0] ?? item.start),
  };
}
