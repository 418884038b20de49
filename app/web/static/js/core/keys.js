// The keyboard: single-key commands, arrows across a grid, and the list of them all.

import { h } from "./dom.js";
import { openDialog } from "./overlays.js";

const KEYS = [
  ["1 2 3 4", "Search, People, Library, Bin"],
  ["/", "Type words, or filter the page"],
  ["O", "Open a picture; pasting and dropping work too"],
  ["← → ↑ ↓", "Move between hits; in the player, ← → change shot"],
  ["Enter", "Play the hit"],
  ["Y N B", "Mark the hit right or wrong, or add it to the bin"],
  ["R G S", "Search again, group by video, save the topic"],
  ["Space , .", "In the player: play or pause, a frame back, a frame on"],
  ["I O", "In the player: set the in or the out point"],
  ["F C", "In the player: search from this frame, or with this clip"],
  ["X H M U", "In People: tick, hide, merge, undo"],
  ["Esc", "Close a dialog"],
];

export const showKeys = () => openDialog("small", "Keys", h("dl.keys", {},
  KEYS.map(([keys, action]) => [h("dt", {}, keys.split(" ").map((key) => h("kbd", {}, key))), h("dd", {}, action)])));

/** A keydown listener that runs a command by key, unless the user is typing. */
export const commands = (table) => (event) => {
  const command = table[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const typing = event.target.matches("input:not([type=checkbox]), select");
  const pressing = [" ", "Enter"].includes(event.key) && event.target.matches("button, a, video");
  if (!command || typing || pressing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  command(event);
};

/** Arrow keys move the focus among the elements with the class "cell". */
export function moveInGrid(event) {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  const here = event.target.closest(".cell");
  if (!step || !here || event.altKey || event.metaKey || event.target.matches("input[type=text]")) return;
  event.preventDefault();
  const cells = [...event.currentTarget.querySelectorAll(".cell")];
  let at = cells.indexOf(here) + step;
  if (["ArrowUp", "ArrowDown"].includes(event.key)) {
    const distance = (cell) => Math.abs(cell.offsetLeft - here.offsetLeft);
    while (cells[at]?.offsetTop === here.offsetTop) at += step;
    while (cells[at] && cells[at + step]?.offsetTop === cells[at].offsetTop && distance(cells[at + step]) < distance(cells[at])) at += step;
  }
  cells[at]?.querySelector("a, button").focus();
}
