// Starting the app, and showing the page that the address names.

import { fill } from "./core/dom.js";
import { iconButton } from "./core/icons.js";
import { commands, moveInGrid, showKeys } from "./core/keys.js";
import { failure, toast, waiting } from "./core/overlays.js";
import { changes, refresh, watch } from "./core/server.js";
import { filePage } from "./pages/file.js";
import { libraryPage } from "./pages/library.js";
import { peoplePage } from "./pages/people.js";
import { personPage } from "./pages/person.js";
import { searchKeys, searchPage } from "./pages/search.js";
import { acceptDropAndPaste, choosePicture } from "./search/intake.js";

/** The page for #/NAME, and the one for #/NAME/ID. */
const PAGES = { people: [peoplePage, personPage], library: [libraryPage, filePage] };
const main = document.querySelector("main");
const links = [...document.querySelectorAll("nav a")];
let turn = 0;

/** A page that is redrawn `inPlace` keeps its scroll position and focus. */
async function show({ inPlace = false } = {}) {
  const [, name = "", id] = location.hash.split("/");
  const mine = ++turn;
  for (const link of links) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  if (!inPlace) fill(main, waiting());
  let page;
  try {
    page = await (PAGES[name]?.[id ? 1 : 0] ?? searchPage)(id && decodeURIComponent(id));
  } catch (error) {
    page = failure("This page could not be loaded", error, () => show());
  }
  if (mine !== turn || main.firstChild === page) return;
  const focused = document.activeElement.dataset.key;
  fill(main, page);
  if (!inPlace) scrollTo(0, 0);
  else if (focused) main.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
}

/** Changes from elsewhere wait while the user is typing or choosing, which a redraw would undo. */
let postponed;
function redraw() {
  clearTimeout(postponed);
  const field = main.querySelector("input[type=text]:focus");
  if ((field && field.value !== field.defaultValue) || main.querySelector("input:checked")) postponed = setTimeout(redraw, 500);
  else show({ inPlace: true });
}

function switchTheme() {
  const now = document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  localStorage.theme = document.documentElement.dataset.theme = now === "dark" ? "light" : "dark";
}

const pageKeys = commands({
  ...Object.fromEntries(links.map((link, at) => [at + 1, () => link.click()])),
  "/": () => main.querySelector("input[type=search]")?.focus(),
  "?": showKeys,
  o: () => choosePicture(),
});

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
document.querySelector(".top").append(iconButton("keys", "Keys", showKeys), iconButton("theme", "Light or dark", switchTheme));
main.addEventListener("keydown", moveInGrid);
document.addEventListener("keydown", (event) => {
  if (event.target.closest("dialog") || document.querySelector("dialog[open]")) return;
  pageKeys(event);
  searchKeys(event);
});
addEventListener("unhandledrejection", (event) => toast(event.reason.message, null, "error"));
addEventListener("hashchange", () => show());
for (const side of ["media", "people"]) changes.addEventListener(side, redraw);
for (const state of ["online", "offline"]) {
  changes.addEventListener(state, () => { document.querySelector("#offline").hidden = state === "online"; });
}
acceptDropAndPaste();
await refresh();
watch();
show();
