// Dialogs, toasts, and the states that stand in for content.

import { button, h } from "./dom.js";
import { iconButton } from "./icons.js";

const TOAST_MILLISECONDS = 8000;

/** Show a modal dialog, which removes itself when it closes. */
export function openDialog(kind, title, ...content) {
  const dialog = h(`dialog.${kind}`, { "aria-label": title, tabindex: -1, onclose: () => dialog.remove() },
    h("header", {}, h("h2", {}, title), iconButton("cross", "Close", () => dialog.close())), content);
  document.body.append(dialog);
  dialog.showModal();
  if (!dialog.querySelector("[autofocus]")) dialog.focus();
  return dialog;
}

export function confirmed(title, content, action) {
  return new Promise((resolve) => {
    const dialog = openDialog("small", title, content,
      h("footer", {}, button("Cancel", () => dialog.close()),
        button(action, () => dialog.close("yes"), "primary", { autofocus: true })));
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}

/** `action` is a label and what it does, as in ["Undo", restore]. */
export function toast(text, action, kind = "note") {
  document.querySelector(".toast")?.remove();
  const note = h(`div.toast.${kind}`, { role: kind === "error" ? "alert" : "status" }, h("span", {}, text),
    action && button(action[0], () => { note.remove(); action[1](); }, "quiet"));
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(note);
  setTimeout(() => note.remove(), TOAST_MILLISECONDS);
}

export const blank = (title, ...content) => h("div.blank", {}, h("h2", {}, title), content);

export const failure = (title, error, retry) =>
  blank(title, h("p", { role: "alert" }, error.message), button("Try again", retry));

export const waiting = (text = "Loading…") => h("p.waiting", { role: "status" }, text);
