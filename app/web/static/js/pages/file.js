// One file of the library, shot by shot.

import { button, h, image, paged } from "../core/dom.js";
import { clock, joined } from "../core/format.js";
import { get, media } from "../core/server.js";
import { fileFacts } from "./library.js";
import { openPlayer } from "./player.js";

export async function filePage(id) {
  const { file, shots } = await get("shots", { file: id });
  const items = shots.map((shot) => ({ ...shot, time: shot.start }));
  const card = ({ shot, start, end }, at) => h("article.card.cell", {},
    button([image(media("thumbnail", { shot, time: (start + end) / 2 })), !file.still && h("span.tag.time", {}, clock(start))],
      () => openPlayer(items, at), "screen", { "aria-label": `Play ${shot}` }),
    h("div.caption", {}, h("span.line", {}, shot), !file.still && h("span.muted", {}, `${(end - start).toFixed(1)} s`)));
  return h("div.page", {},
    h("a", { href: "#/library" }, "← Library"),
    h("header.bar", {}, h("h1", {}, file.name), h("span.muted", {}, joined(file.title, !file.still && clock(file.duration), fileFacts(file)))),
    h("p.muted.hint", {}, file.path),
    file.damage && h("p.banner", {}, file.damage),
    paged(h("div.grid.dense"), items, card));
}
