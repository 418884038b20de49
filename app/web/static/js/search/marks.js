// Marking hits right or wrong: the buttons, the dock that counts the marks, and the dialog that shows them all.

import { button, fill, h, image } from "../core/dom.js";
import { counted, joined } from "../core/format.js";
import { iconButton } from "../core/icons.js";
import { commands, moveInGrid } from "../core/keys.js";
import { paged } from "../core/lists.js";
import { openDialog, toast } from "../core/overlays.js";
import { media } from "../core/server.js";

function showMark(buttons, marks) {
  const grade = marks.get(buttons.dataset.shot)?.grade;
  buttons.firstChild.ariaPressed = grade === 1;
  buttons.lastChild.ariaPressed = grade === 0;
}

export function markButtons(search, hit) {
  const buttons = h("span.marks", { "data-shot": hit.shot },
    iconButton("check", "Right (Y)", () => search.toggleMark(hit, 1), "quiet.right"),
    iconButton("cross", "Wrong (N)", () => search.toggleMark(hit, 0), "quiet.wrong"));
  showMark(buttons, search.marks);
  return buttons;
}

export const markKeys = (search, hit) => ({ y: () => search.toggleMark(hit(), 1), n: () => search.toggleMark(hit(), 0) });

/** Shots that are marked wrong leave the hits, so this is where they can be put right. */
function review(search) {
  const hits = [...search.marks].map(([shot, mark]) => ({ shot, ...mark })).sort((a, b) => a.grade - b.grade);
  const card = (hit) => h("article.card.hit.cell", { onkeydown: commands(markKeys(search, () => hit)) },
    h("div.screen", {}, image(media("thumbnail", { shot: hit.shot, time: hit.time }))),
    h("div.caption", {}, h("span.line", { title: hit.shot }, hit.shot), markButtons(search, hit)));
  openDialog("picker", "Marked shots", h("div.scroll", { onkeydown: moveInGrid }, paged(h("div.grid.dense"), hits, card)));
}

async function clear(search) {
  const before = Object.fromEntries(search.marks);
  await search.setMarks(Object.fromEntries(Object.keys(before).map((shot) => [shot, null])));
  toast(`Cleared ${counted(Object.keys(before).length, "mark")}.`, ["Undo", () => search.setMarks(before)]);
}

export function marksDock(search, searchAgain) {
  const count = h("span");
  const dock = h("div.dock", {}, count, button("Review", () => review(search), "quiet"), button("Clear", () => clear(search), "quiet"),
    button("Search again", searchAgain, "primary"));

  function draw() {
    const { marks } = search;
    const right = [...marks.values()].filter(({ grade }) => grade === 1).length, wrong = marks.size - right;
    dock.hidden = !marks.size;
    fill(count, joined(right && `${right} right`, wrong && `${wrong} wrong`));
    if (dock.isConnected) for (const buttons of document.querySelectorAll(".marks")) showMark(buttons, marks);
  }

  search.addEventListener("marks", draw);
  draw();
  return dock;
}
