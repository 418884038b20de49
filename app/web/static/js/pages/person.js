// One person: every track of theirs, so that a wrong face can be taken out.

import { button, h, image } from "../core/dom.js";
import { clock, screenTime } from "../core/format.js";
import { commands } from "../core/keys.js";
import { liveList } from "../core/lists.js";
import { navigate } from "../core/router.js";
import { get, media, whenChanged } from "../core/server.js";
import { edit, undoButton } from "../people/edits.js";
import { nameField } from "../people/naming.js";
import { selection } from "../people/selection.js";
import { openPlayer } from "../player/player.js";
import { findPerson } from "../search/search.js";

export const playableTrack = (track) => ({ ...track, from: track.start, confident: true });

/** `id` is any of the person's tracks, which unlike a name stays the same when they are named or merged. */
export async function personPage(id) {
  const load = () => Promise.all([get("people/person", { person: id }), get("people/tracks", { person: id })]);
  let [person, tracks] = await load();
  const name = nameField(person), undo = undoButton(), portrait = h("img", { alt: "" }), facts = h("span.facts"), grid = h("div.grid.faces");
  const chosen = selection({ label: "Not this person", key: "m", act: remove, suits: (ids) => ids.length < tracks.length });

  async function remove(ids) {
    const staying = tracks.find(({ track }) => !ids.includes(track)).track;
    if (ids.includes(id)) await navigate(`#/people/${encodeURIComponent(staying)}`, { replace: true }); // or the page would follow that face
    await edit("split", { tracks: ids });
    chosen.clear();
  }

  const play = (id) => openPlayer(tracks.map(playableTrack), tracks.findIndex(({ track }) => track === id));
  const show = liveList(grid, ({ track }) => track, ({ track, shot, start, end }) => h("div.track.cell", {},
    button([image(media("face", { track })), end > 0 && h("span.tag.time", {}, clock(start))], () => play(track), "screen",
      { "aria-label": `Play ${shot}`, title: shot }),
    chosen.tick(track, `Select the face in ${shot}`)));

  function draw(loaded) {
    [person, tracks] = loaded;
    name.update(person);
    portrait.src = media("face", { track: person.portrait });
    facts.textContent = screenTime(person);
    chosen.keepOnly(new Set(tracks.map(({ track }) => track)));
    show(tracks);
  }

  draw([person, tracks]);
  const reload = whenChanged(["media", "people"], load, draw);
  return {
    element: h("div.page", {},
      h("a", { href: "#/people" }, "← People"),
      h("header.bar.profile", {}, portrait, h("div", {}, name.element, facts), h("span.spacer"), undo.element,
        button("Find this person", () => findPerson(person), "primary")),
      h("p.muted.hint", {}, "Click a face to play it. Tick any that show someone else."), grid, chosen.dock),
    update: () => Promise.all([reload(), undo.update()]),
    keys: commands({ ...chosen.keys, u: () => undo.element.click() }),
  };
}
