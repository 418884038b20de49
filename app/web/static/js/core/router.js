// Addresses and history. A view is made once and kept, so that going back finds it as it was left.
//
// A view is {element}, and may have `update` for when the server's state changes, `enter`, and `keys`.

import { fill } from "./dom.js";
import { failure, waiting } from "./overlays.js";

const KEPT_VIEWS = 30;
const main = document.querySelector("main");
const views = new Map();
let viewFor, shown = null, turn = 0;
let steppingBack = null; // while the entry of a closed overlay is being left

export const address = () => location.hash || "#/";
export const shownView = () => shown;

async function show() {
  const wanted = address(), mine = ++turn;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  if (shown && shown === views.get(wanted)) return shown.enter?.();
  if (shown) shown.scroll = scrollY;
  shown = null;
  let view = views.get(wanted);
  if (!view) {
    fill(main, waiting());
    try {
      view = await viewFor(wanted);
    } catch (error) {
      if (mine === turn) fill(main, failure("This page could not be loaded", error, show));
      return;
    }
  }
  views.delete(wanted);
  views.set(wanted, view);
  if (views.size > KEPT_VIEWS) views.delete(views.keys().next().value);
  if (mine !== turn) return;
  shown = view;
  fill(main, view.element);
  scrollTo(0, view.scroll ?? 0);
  view.enter?.();
  view.update?.();
  dispatchEvent(new Event("shown"));
}

export async function navigate(to, { replace = false } = {}) {
  await steppingBack;
  const isNewEntry = !replace && !history.state?.overlay && to !== address();
  history[isNewEntry ? "pushState" : "replaceState"](null, "", to);
  await show();
}

/** Give a dialog an entry in the history, so that Back closes it. */
export async function closeOnBack(dialog) {
  await steppingBack;
  if (!dialog.open) return;
  history.pushState({ overlay: true }, "");
  dialog.addEventListener("close", () => {
    if (!history.state?.overlay) return;
    steppingBack = new Promise((resolve) => addEventListener("popstate", resolve, { once: true })).then(() => { steppingBack = null; });
    history.back();
  });
}

function followLink(event) {
  const link = event.target.closest('a[href^="#/"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  navigate(link.getAttribute("href"));
}

/** `resolve` gives the view for an address. */
export function startRouting(resolve) {
  viewFor = resolve;
  history.scrollRestoration = "manual";
  const arrive = () => {
    if (history.state?.overlay) history.replaceState(null, ""); // its dialog is gone
    return show();
  };
  addEventListener("popstate", () => steppingBack || arrive());
  document.addEventListener("click", followLink);
  return arrive();
}

/** Show the page again if it could not be loaded. */
export const retry = () => shown || show();
