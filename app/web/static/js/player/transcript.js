// What is said in the video that is playing. A click on a line goes there.

import { button, fill, h } from "../core/dom.js";
import { clock } from "../core/format.js";
import { get } from "../core/server.js";

export function transcript(file, seek) {
  const element = h("div.transcript", { hidden: true, role: "group", "aria-label": "Transcript" });
  let lines = [], rows = [], current = null, time = 0;

  function follow(now) {
    time = now;
    const row = rows[Math.max(0, lines.findLastIndex(({ start }) => start <= now + 0.05))];
    if (!row || row === current) return;
    const isBeingRead = current && element.matches(":hover");
    if (current) current.ariaCurrent = null;
    (current = row).ariaCurrent = "true";
    if (!isBeingRead) element.scrollTop = row.offsetTop - element.clientHeight / 3;
  }

  if (file.subtitles || file.transcribed) {
    get("transcript", { file: file.id }).then((said) => {
      lines = said?.lines ?? [];
      rows = lines.map(({ start, text }) => button([h("span.facts", {}, clock(start)), text], () => seek(start, true), "said"));
      fill(element, said?.machine_made && h("p.facts", {}, "Machine-made"), rows).hidden = !rows.length;
      follow(time);
    });
  }
  return { element, follow };
}
