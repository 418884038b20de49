// A search, as the server keeps it. Its query never changes: a change opens another search.
//
// A target is {examples, type}, {person, tracks} or {describe}. An example is {source, box, end}.

import { navigate } from "../core/router.js";
import { get, inOrder, post } from "../core/server.js";
import { fromWords, inWords } from "./words.js";

export const MOST_TARGETS = 2;
const NOTHING = { id: null, query: { targets: [], text: "", within: null }, people: [], marks: {} };

export async function openSearch(query, earlier = null) {
  if (!query.targets.length && !query.text) return navigate("#/");
  const { id } = await post("searches", { query, earlier });
  await navigate(`#/search/${id}`);
}

export const findPerson = ({ portrait }) => openSearch({ targets: [{ person: portrait }] });

/** Fires "marks" when they change. */
export class Search extends EventTarget {
  /** The one that was shown last, which a new picture may join. */
  static current = new Search();
  #sending = inOrder();
  #saved;
  #unsent = [];

  constructor({ id, query, people, marks } = NOTHING) {
    super();
    Object.assign(this, { id, query, people, typed: inWords(query) });
    this.#saved = marks;
  }

  /** The targets that are pictures or people. A description comes after them. */
  get subjects() { return this.query.targets.filter((target) => !target.describe); }

  /** By shot: {grade, time, start, end}. */
  get marks() {
    return new Map(Object.entries(Object.assign({}, this.#saved, ...this.#unsent)).filter(([, mark]) => mark));
  }

  get hasUnusedWords() { return this.typed.trim() !== inWords(this.query); }

  /** Open the search that differs from this one by these values, and by whatever has been typed. */
  async revise({ subjects = this.subjects, within = this.query.within } = {}) {
    const described = this.query.targets.filter((target) => target.describe);
    const words = this.hasUnusedWords ? fromWords(this.typed, subjects) : { targets: [...subjects, ...described], text: this.query.text };
    await this.settled();
    await openSearch({ ...words, within }, this.id);
  }

  /** Put a target at this place, or with null, take it out. */
  setSubject(place, target) {
    return this.revise({ subjects: this.subjects.toSpliced(place, 1, ...(target ? [target] : [])) });
  }

  /** Giving the same mark twice takes it away. */
  toggleMark({ shot, time, start, end }, grade) {
    return this.setMarks({ [shot]: this.marks.get(shot)?.grade === grade ? null : { grade, time, start, end } });
  }

  /** They show at once, and go again if the server does not take them. Null takes a mark away. */
  setMarks(changes) {
    this.#unsent.push(changes);
    this.dispatchEvent(new Event("marks"));
    const marks = Object.fromEntries(Object.entries(changes).map(([shot, mark]) => [shot, mark && { grade: mark.grade, time: mark.time }]));
    return this.#sending(async () => {
      try {
        this.#saved = await post(`searches/${this.id}/marks`, { marks });
      } catch (error) {
        throw new Error(`The mark was not kept. ${error.message}`);
      } finally {
        this.#unsent.shift();
        this.dispatchEvent(new Event("marks"));
      }
    });
  }

  /** Take in what other tabs, and edits of people, have changed. */
  reload() {
    return this.#sending(async () => {
      ({ people: this.people, marks: this.#saved } = await get(`searches/${this.id}`));
      this.dispatchEvent(new Event("marks"));
    });
  }

  /** Resolves when the server has every mark. */
  settled() { return this.#sending(() => {}); }
}
