// The one box for words. What is in quotes must be said, and the rest describes what is seen, where the index can tell.

import { server } from "../core/server.js";

const QUOTED = /["“„«][^"“”»]*["“”»]?/g;

/** A description is a target, and there are two at most. */
export const canDescribe = (subjects) => server.extractors.includes("descriptions") && subjects.length < 2;

export function fromWords(typed, subjects) {
  if (!canDescribe(subjects)) return { targets: subjects, text: typed.trim() };
  const describe = typed.replace(QUOTED, " ").replace(/\s+/g, " ").trim();
  return { targets: describe ? [...subjects, { describe }] : subjects, text: (typed.match(QUOTED) ?? []).join(" ") };
}

export const inWords = ({ targets, text }) => [...targets.map((target) => target.describe), text].filter(Boolean).join(" ");

/** The same words, each of which must be said. */
export const asSaid = (typed) => (typed.match(new RegExp(`${QUOTED.source}|\\S+`, "g")) ?? []).map((part) => (part.match(QUOTED) ? part : `"${part}"`)).join(" ");
