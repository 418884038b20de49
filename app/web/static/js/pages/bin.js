// The bin: the user's selects, to trim, to put in order and to export.

import { button, h, image, saveAs } from "../core/dom.js";
import { clock, counted, exactClock, joined, secondsIn } from "../core/format.js";
import { iconButton } from "../core/icons.js";
import { liveList } from "../core/lists.js";
import { blank, toast } from "../core/overlays.js";
import { get, media, post, send, whenChanged } from "../core/server.js";
import { openPlayer } from "../player/player.js";
import { putSelect, removeSelect } from "../player/selects.js";

const FORMATS = { ".xml": "Final Cut XML", ".edl": "EDL", ".otio": "OpenTimelineIO" };

function row(first, all) {
  let select = first;
  const place = () => all().findIndex(({ id }) => id === select.id);
  const frame = 1 / (select.file?.frame_rate ?? 1), length = h("span.facts");

  async function trim(edge, seconds) {
    const before = select;
    show({ ...select, [edge]: Math.max(0, Math.round(seconds / frame) * frame) });
    await putSelect(select).catch((error) => { show(before); throw error; });
  }

  function point(edge, label) {
    const field = h("input.point", { type: "text", inputmode: "decimal", "aria-label": label, onchange() {
      const seconds = secondsIn(field.value);
      if (seconds !== null) return trim(edge, seconds);
      show(select);
      toast("Write a time as 1:23.4, or as seconds.", null, "error");
    } });
    return { field, element: h("div.trim", {}, h("span.facts", {}, label),
      iconButton("left", `${label}: a frame earlier`, () => trim(edge, select[edge] - frame)), field,
      iconButton("right", `${label}: a frame later`, () => trim(edge, select[edge] + frame))) };
  }

  const points = { start: point("start", "In"), end: point("end", "Out") };
  const play = () => openPlayer([{ ...select, time: select.start }], 0, { ontrim: (marked) => putSelect({ ...select, ...marked }) });
  const element = h("article.card.select", {},
    button(select.file && image(media("thumbnail", { shot: select.shot, time: select.start })), play, "screen", { "aria-label": `Play ${select.shot}` }),
    h("div", {}, h("b.line", { title: select.file?.path }, select.file?.name ?? `${select.shot} is no longer in the index`), length),
    points.start.element, points.end.element,
    h("div.order", {}, iconButton("up", "Move up", () => putSelect(select, Math.max(0, place() - 1))),
      iconButton("down", "Move down", () => putSelect(select, place() + 1)), iconButton("cross", "Take out", () => removeSelect(select, place()))));

  function show(now, { keepsTyping = false } = {}) {
    for (const [edge, { field }] of Object.entries(points)) {
      if (!keepsTyping || field.value === exactClock(select[edge])) field.value = exactClock(now[edge]);
    }
    select = now;
    length.textContent = `${(now.end - now.start).toFixed(2)} s`;
  }

  show(select);
  element.update = (now) => show(now, { keepsTyping: true });
  return element;
}

export async function binPage() {
  let selects = [];
  const list = h("div.selects"), count = h("span.muted");
  const none = blank("The bin is empty", h("p", {}, "Press B on a hit, or in the player, to add what is between its in and out points."));
  const handles = h("input.point", { type: "number", min: 0, step: "any", value: 0 });
  const show = liveList(list, ({ id }) => id, (select) => row(select, () => selects));

  async function exportAs(suffix) {
    const { text, notices } = await post("bin/export", { suffix, handles: Number(handles.value) });
    saveAs(new Blob([text]), `selects${suffix}`);
    if (notices.length) toast(notices.join(" "));
  }

  const clips = button("Clips", async () => {
    Object.assign(clips, { disabled: true, textContent: "Cutting…" });
    try {
      saveAs(await (await send("bin/clips", { handles: Number(handles.value) })).blob(), "selects.zip");
    } finally {
      Object.assign(clips, { disabled: false, textContent: "Clips" });
    }
  });
  const exports = h("div.bar", {}, h("label.choice", {}, "Handles, in seconds", handles),
    Object.entries(FORMATS).map(([suffix, label]) => button(label, () => exportAs(suffix))), clips);

  const update = whenChanged(["work", "media"], () => get("bin"), (loaded) => {
    selects = loaded;
    count.textContent = joined(counted(selects.length, "select"), clock(Math.round(selects.reduce((sum, { start, end }) => sum + end - start, 0))));
    exports.hidden = !(none.hidden = selects.length > 0);
    show(selects);
  });
  await update();
  return { element: h("div.page", {}, h("header.bar", {}, h("h1", {}, "Bin"), count), exports, none, list), update };
}
