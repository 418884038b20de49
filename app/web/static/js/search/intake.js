// Pictures from the user's own machine: chosen, dropped or pasted.

import { h } from "../core/dom.js";
import { request, server } from "../core/server.js";
import { openEditor } from "./editor.js";

async function upload(file) {
  const { megabytes } = server.limits;
  if (file.size > megabytes * 1e6) throw new Error(`${file.name} is over the limit of ${megabytes} MB. Use a smaller copy.`);
  return (await request("/api/uploads", { method: "POST", body: file })).json();
}

/** Several pictures are marked one after another, until the user cancels. All are examples of one target. */
async function take(files, place) {
  for (const file of [...files]) {
    place = await openEditor(upload(file), { place });
    if (place === null) return;
  }
}

/** `place` is the target that the pictures are for. Without it, the user is asked. */
export function choosePicture(place) {
  const accept = "image/*,.heic,.heif,.hif,.avif"; // Windows knows no type for these
  h("input", { type: "file", accept, multiple: true, onchange: (event) => take(event.target.files, place) }).click();
}

export function acceptDropAndPaste() {
  const dropping = (on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    dropping(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || dropping(false));
  for (const [name, holder] of [["drop", "dataTransfer"], ["paste", "clipboardData"]]) {
    addEventListener(name, (event) => {
      dropping(false);
      if (!event[holder].files.length) return;
      event.preventDefault();
      for (const dialog of document.querySelectorAll("dialog")) dialog.close();
      take(event[holder].files);
    });
  }
}
