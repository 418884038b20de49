// The Library page: every indexed file, and whatever was left out.

import { fill, h, image, paged } from "../core/dom.js";
import { clock, counted, joined } from "../core/format.js";
import { blank } from "../core/overlays.js";
import { getLibrary, media } from "../core/server.js";

export const fileFacts = (file) => (file.still
  ? `${file.width}×${file.height}`
  : joined(counted(file.shots, "shot"), `${file.width}×${file.height}`, file.subtitles && "subtitles", file.transcribed && "transcribed"));

export const fileCard = (file) => h("article.card.cell", {},
  h("a.screen", { href: `#/library/${encodeURIComponent(file.id)}`, "aria-label": file.name },
    image(media("poster", { file: file.id })), !file.still && h("span.tag.time", {}, clock(file.duration)),
    (file.offline || file.damage) && h("span.tag.rank", {}, file.offline ? "Offline" : "Damaged")),
  h("div.caption", {}, h("b.line", { title: file.path }, file.name), h("span.facts.line", {}, fileFacts(file))));

function problems(title, reasons) {
  const rows = Object.entries(reasons);
  const row = ([path, reason]) => h("li", {}, h("b", {}, path), h("span.muted", {}, reason.replace(path, "It")));
  return rows.length > 0 && h("details.problems.panel", { open: rows.length <= 3 },
    h("summary", {}, `${counted(rows.length, "file")} ${title}`), paged(h("ul"), rows, row));
}

export async function libraryPage() {
  const { info, files } = await getLibrary({ fresh: true });
  const list = h("div");
  const leftOut = Object.entries(info.left_out).map(([kind, count]) => `${count} × ${kind}`);
  const outOfDate = new Set(info.out_of_date);
  const skipped = (isKept) => Object.fromEntries(Object.entries(info.skipped).filter(([path]) => outOfDate.has(path) === isKept));

  function draw(text) {
    const shown = files.filter((file) => `${file.path} ${file.title}`.toLowerCase().includes(text.trim().toLowerCase()));
    fill(list, shown.length ? paged(h("div.grid"), shown, fileCard)
      : files.length ? blank("No file has that in its name") : blank("Nothing is indexed yet", h("p", {}, "Files appear here as shotseek index finishes them.")));
  }

  draw("");
  return h("div.page", {},
    h("header.bar", {}, h("h1", {}, "Library"),
      h("span.muted", {}, joined(info.videos && counted(info.videos, "video"), info.stills && counted(info.stills, "picture"),
        info.seconds && clock(info.seconds), counted(info.shots, "shot"), `${Math.ceil(info.bytes / 1e6)} MB of index`)),
      h("span.spacer"),
      h("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name", oninput: (event) => draw(event.target.value) })),
    info.notice && h("p.banner", {}, info.notice),
    leftOut.length > 0 && h("p.banner", {}, `Left out, as not read: ${leftOut.join(", ")}`),
    problems("of subtitles not used", Object.fromEntries(info.subtitle_notices.map((notice) => [notice, ""]))),
    problems("skipped", skipped(false)), problems("out of date, and kept as indexed before", skipped(true)),
    problems("offline, with other footage in the same place", info.displaced), problems("indexed only in part", info.damaged), list);
}
