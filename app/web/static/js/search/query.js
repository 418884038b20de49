// The query that is being built, and the marks on its hits. It outlives a reload of the tab.
//
// A target is {examples, type}, {person, label, portrait} or {describe}. An example is {source, box, width, height}.

import { toast } from "../core/overlays.js";

export const MOST_TARGETS = 2;
const fresh = () => ({ targets: [], text: "", within: "", marks: {}, saved: null });

/** `marks` holds 1 or 0 by shot. `saved` is {topic, asked, marks} as they were when last saved. */
export const query = { ...fresh(), ...JSON.parse(sessionStorage.query ?? "{}") };
/** Fires "query" when there is something new to search for, and "marks". */
export const edits = new EventTarget();

export const isEmpty = () => !query.targets.length && !query.text;

/** What is asked for, as the server takes it. */
export const asked = () => ({
  text: query.text,
  targets: query.targets.map(({ person, describe, type, examples }) =>
    examples ? { type, examples: examples.map(({ source, box }) => ({ source, box })) } : { person, describe }),
});

export const marked = (grade) => Object.keys(query.marks).filter((shot) => query.marks[shot] === grade);

export const markOf = (shot) => (Object.hasOwn(query.marks, shot) ? query.marks[shot] : undefined);

function commit(values, event) {
  sessionStorage.query = JSON.stringify(Object.assign(query, values));
  edits.dispatchEvent(new Event(event));
}

const subjects = ({ targets, text }) => targets.length
  ? targets.flatMap((target) => target.person ?? target.describe ?? target.examples.map(({ source, box }) => JSON.stringify([source, box])))
  : [text];

/** Change the query and show its hits. Marks stay only while it still looks for something that it did before. */
export function revise(values) {
  const before = { ...query };
  const related = subjects({ ...query, ...values }).some((subject) => subjects(before).includes(subject));
  location.hash = "#/";
  commit({ ...values, ...(related ? {} : { marks: {}, saved: null }) }, "query");
  offerUndo(before);
}

export const restart = (values = {}) => revise({ ...fresh(), ...values });

export function clearMarks() {
  const before = { ...query };
  commit({ marks: {} }, "query");
  offerUndo(before);
}

function offerUndo(before) {
  if (Object.keys(before.marks).length && !Object.keys(query.marks).length) {
    toast("The marks were cleared.", ["Undo", () => commit(before, "query")]);
  }
}

/** Put a target at this place, or with null, take it out. */
export const setTarget = (place, target) => revise({ targets: query.targets.toSpliced(place, 1, ...(target ? [target] : [])) });

/** Giving the same mark twice takes it away. */
export function toggleMark(shot, grade) {
  const { [shot]: _, ...others } = query.marks;
  commit({ marks: markOf(shot) === grade ? others : { ...others, [shot]: grade } }, "marks");
}

/** A change that calls for no new search. */
export const setQuietly = (values) => commit(values, "marks");

export const personTarget = ({ person, name, portrait }) => ({ person, portrait, label: name ?? "Unnamed" });
