// A picture on which to draw a box or choose a face, by pointer or by keys.

import { button, frame, h, placed } from "../core/dom.js";

const SMALLEST_DRAG = 6; // screen pixels; less is a click
const KEY_STEP = 0.02; // of the picture's longer side
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** `onmark(box, isFace)` hears of each change. Boxes are in the picture's own pixels; null is all of it. */
export function marker(address, { width, height, faces }, onmark) {
  const size = { width, height };
  const outline = h("span.selection", { hidden: true });
  const element = frame(size, h("img", { src: address, alt: "", draggable: "false" }), outline,
    faces.map((face, at) => h("button.face", {
      type: "button", style: placed(face, size), "aria-label": `Face ${at + 1}`, onclick: () => mark(face, true),
    })));
  let box = null;

  function mark(next, isFace = false) {
    box = next?.map(Math.round) ?? null;
    outline.hidden = !box;
    if (box) Object.assign(outline.style, placed(box, size));
    onmark(box, isFace);
  }

  function point({ clientX, clientY }) {
    const shown = element.getBoundingClientRect();
    return [clamp((clientX - shown.x) / shown.width, 0, 1) * width, clamp((clientY - shown.y) / shown.height, 0, 1) * height];
  }

  element.addEventListener("pointerdown", (down) => {
    const [x0, y0] = point(down);
    element.onpointermove = (move) => {
      if (!move.buttons) return void (element.onpointermove = null);
      if (Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < SMALLEST_DRAG) return;
      element.setPointerCapture(move.pointerId);
      const [x, y] = point(move);
      mark([Math.min(x0, x), Math.min(y0, y), Math.max(1, Math.abs(x - x0)), Math.max(1, Math.abs(y - y0))]);
    };
  });

  element.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const step = Math.ceil(KEY_STEP * Math.max(width, height));
    const [dx, dy] = ARROWS[event.key].map((sign) => sign * step);
    const [x, y, w, tall] = box ?? [width / 3, height / 3, width / 3, height / 3];
    mark(event.shiftKey
      ? [x, y, clamp(w + dx, step, width - x), clamp(tall + dy, step, height - y)]
      : [clamp(x + dx, 0, width - w), clamp(y + dy, 0, height - tall), w, tall]);
  });

  Object.assign(element, { tabIndex: 0, role: "group", ariaLabel: "The picture. Arrows move a box; with Shift they resize it." });
  element.classList.add("marker");
  return { element, mark, reset: button("Whole picture", () => mark(null), "quiet") };
}
