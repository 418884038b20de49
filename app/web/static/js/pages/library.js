// The Library page: every indexed file, and whatever was left out.

import { fill, h, image } from "../core/dom.js";
import { clock, counted, joined } from "../core/format.js";
import { filterField, liveList, paged } from "../core/lists.js";
import { blank } from "../core/overlays.js";
import { getLibrary, media, whenChanged } from "../core/server.js";
import { indexingPanel } from "./indexing.js";

export const fileFacts = (file) => (file.still
  ? `${file.width}×${file.height}`
  : joined(counted(file.shots, "shot"), `${file.width}×${file.height}`, file.subtitles && "subtitles", file.transcribed && "transcribed"));

export function fileCard(file) {
  const facts = h("span.facts.line", {}, fileFacts(file));
  const element = h("article.card.cell", { "data-file": file.id },
    h("a.screen", { href: `#/library/${encodeURIComponent(file.id)}`, "aria-label": file.name },
      image(media("poster", { file: file.id })), !file.still && h("span.tag.time", {}, clock(file.duration)),
      file.damage && h("span.tag.rank", {}, "Damaged"), h("span.tag.offline", { hidden: !file.offline }, "Offline")),
    h("div.caption", {}, h("b.line", { title: file.path }, file.name), facts));
  element.update = (now) => { facts.textContent = fileFacts(now); };
  return element;
}

function problems(title, reasons) {
  const rows = Object.entries(reasons);
  const row = ([path, reason]) => h("li", {}, h("b", {}, path), h("span.muted", {}, reason.replace(path, "It")));
  return rows.length > 0 && h("details.problems.panel", { open: rows.length <= 3 },
    h("summary", {}, `${counted(rows.length, "file")} ${title}`), paged(h("ul"), rows, row));
}

function warnings(info) {
  const leftOut = Object.entries(info.left_out).map(([kind, count]) => `${count} × ${kind}`);
  const outOfDate = new Set(info.out_of_date);
  const skipped = (isKept) => Object.fromEntries(Object.entries(info.skipped).filter(([path]) => outOfDate.has(path) === isKept));
  return [
    info.notice && h("p.banner", {}, info.notice),
    leftOut.length > 0 && h("p.banner", {}, `Left out, as not read: ${leftOut.join(", ")}`),
    problems("of subtitles not used", Object.fromEntries(info.subtitle_notices.map((notice) => [notice, ""]))),
    problems("skipped", skipped(false)), problems("out of date, and kept as indexed before", skipped(true)),
    problems("offline, with other footage in the same place", info.displaced), problems("indexed only in part", info.damaged),
  ];
}

export async function libraryPage() {
  let files = [];
  const indexing = indexingPanel(), figures = h("span.muted"), notes = h("div"), none = h("div"), grid = h("div.grid");
  const show = liveList(grid, ({ id, path, duration }) => `${id} ${path} ${duration}`, fileCard);
  const { field, filter } = filterField(() => draw({ fromTop: true }));

  function draw(options) {
    const shown = filter(files, (file) => `${file.path} ${file.title}`);
    fill(none, !files.length ? blank("Nothing is indexed yet", h("p", {}, "Files appear here as they are finished."))
      : !shown.length && blank("No file has that in its name"));
    show(shown, options);
  }

  const load = whenChanged(["media"], getLibrary, ({ info, files: loaded }) => {
    files = loaded;
    figures.textContent = joined(info.videos && counted(info.videos, "video"), info.stills && counted(info.stills, "picture"),
      info.seconds && clock(info.seconds), counted(info.shots, "shot"), `${Math.ceil(info.bytes / 1e6)} MB of index`);
    fill(notes, warnings(info));
    draw();
  });
  await load();
  return {
    element: h("div.page", {}, h("header.bar", {}, h("h1", {}, "Library"), figures, h("span.spacer"), field), indexing.element, notes, none, grid),
    update: () => { indexing.update(); return load(); },
  };
}
