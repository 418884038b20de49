// One person: every track of theirs, so that a wrong face can be taken out.

import { button, h, image, paged } from "../core/dom.js";
import { clock, counted } from "../core/format.js";
import { toast } from "../core/overlays.js";
import { get, media, refresh, send } from "../core/server.js";
import { nameField } from "./naming.js";
import { findPerson, screenTime } from "./people.js";
import { openPlayer } from "./player.js";
import { selection } from "./selection.js";

/** `id` is any of the person's tracks, which unlike a name stays the same when they are named. */
export async function personPage(id) {
  const [tracks, people] = await Promise.all([get("people/tracks", { person: id }), get("people")]);
  const person = people.find((each) => each.person === tracks[0]?.person);
  if (!person) throw new Error("This person has no face in the index now.");
  const items = tracks.map((track) => ({ ...track, confident: true }));
  const { dock, tick, clear } = selection((chosen) =>
    button("Not this person", () => remove(chosen), "primary", { disabled: chosen.length === tracks.length }));

  async function remove(chosen) {
    const staying = tracks.find(({ track }) => !chosen.includes(track)).track;
    await send("people/split", { tracks: chosen });
    history.replaceState(null, "", `#/people/${encodeURIComponent(staying)}`);
    clear();
    toast(`Removed ${counted(chosen.length, "face")}.`, ["Undo", () => send("people/merge", { people: [staying, chosen[0]] }).then(refresh)]);
    await refresh();
  }

  const tile = ({ track, shot, start, end }, at) => h("div.track.cell", {},
    button([image(media("face", { track })), end > 0 && h("span.tag.time", {}, clock(start))], () => openPlayer(items, at), "screen",
      { "aria-label": `Play ${shot}`, title: shot }),
    tick(track, `Select the face in ${shot}`));

  return h("div.page", {},
    h("a", { href: "#/people" }, "← People"),
    h("header.bar.profile", {}, image(media("face", { track: person.portrait })),
      h("div", {}, nameField(person, people), h("span.facts", {}, screenTime(person))),
      h("span.spacer"), button("Find this person", () => findPerson(person), "primary")),
    h("p.muted.hint", {}, "Click a face to play it. Tick any that show someone else."),
    paged(h("div.grid.faces"), tracks, tile), dock);
}
