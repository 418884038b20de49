// Starting the app: its pages, its keys, and what is shown on all pages.

import { fill } from "./core/dom.js";
import { iconButton } from "./core/icons.js";
import { commands, moveInGrid, showKeys } from "./core/keys.js";
import { toast } from "./core/overlays.js";
import { address, retry, shownView, startRouting } from "./core/router.js";
import { changes, post, server, watch } from "./core/server.js";
import { binPage } from "./pages/bin.js";
import { filePage } from "./pages/file.js";
import { libraryPage } from "./pages/library.js";
import { peoplePage } from "./pages/people.js";
import { personPage } from "./pages/person.js";
import { reviewPage } from "./pages/review.js";
import { searchPage, startPage } from "./pages/search.js";
import { searchesPage } from "./pages/searches.js";
import { acceptDropAndPaste, choosePicture } from "./search/intake.js";

/** The page for #/NAME, the one for #/NAME/ID, and the link in the header that they belong to. */
const PAGES = {
  search: [startPage, searchPage, "search"], searches: [searchesPage, searchesPage, "search"],
  people: [peoplePage, personPage, "people"], review: [reviewPage, reviewPage, "people"],
  library: [libraryPage, filePage, "library"], bin: [binPage, binPage, "bin"],
};
const main = document.querySelector("main"), trouble = document.querySelector("#trouble");
const links = [...document.querySelectorAll("nav a")];

function pageAt(hash) {
  const [, name, id] = hash.split("/");
  const [list, one, link] = Object.hasOwn(PAGES, name) ? PAGES[name] : PAGES.search;
  return { make: () => (id ? one(decodeURIComponent(id)) : list()), link };
}

function markLink() {
  const { link: wanted } = pageAt(address());
  for (const link of links) link.ariaCurrent = link.dataset.page === wanted ? "page" : null;
  if (/^#\/(search\/|$)/.test(address())) links[0].setAttribute("href", address()); // it leads back to the last search
}

/** Only the files that are in view are asked about, since a drive may be slow. */
async function markOffline() {
  const isInView = (card) => card.getBoundingClientRect().bottom > 0 && card.getBoundingClientRect().top < innerHeight;
  const cards = [...main.querySelectorAll("[data-file]")].filter(isInView);
  if (!cards.length) return;
  const offline = await post("offline", { files: [...new Set(cards.map((card) => card.dataset.file))] });
  for (const card of cards) card.querySelector(".offline").hidden = !offline.includes(card.dataset.file);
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
  shownView()?.keys?.(event);
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  toast(event.reason.message, null, "error");
});
addEventListener("shown", markLink);

changes.addEventListener("trouble", ({ detail: error }) => {
  fill(trouble, error.status ? error.message : "The server is not answering. Your work is kept, and this page goes on when it is back.");
  trouble.hidden = false;
});
changes.addEventListener("state", () => startRouting((hash) => pageAt(hash).make()), { once: true });
changes.addEventListener("state", () => {
  if (!trouble.hidden) retry();
  trouble.hidden = true;
  const { state, share } = server.indexing;
  fill(document.querySelector("#indexed"), state === "running" && `${Math.floor(100 * share)}%`);
  shownView()?.update?.();
  markOffline().catch(() => {}); // the next poll reports an outage
});
acceptDropAndPaste();
watch();
