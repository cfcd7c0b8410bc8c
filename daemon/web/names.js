// Functions and contexts, shortened so that the part that tells them apart is in sight.
import { el } from "./dom.js";

/** @typedef {import("./replies.js").Answer} Answer @typedef {import("./place.js").Place} Place */

const ROOMY_LETTERS = 48;

/**
 * Empties the brackets of a long C++ name: `std::map<…>::find(…)`.
 * @param {string} name
 */
export function abbreviate(name) {
  if (name.length <= ROOMY_LETTERS) return name;
  const pieces = /operator(?:<=>|<<=?|>>=?|->\*?|[<>]=?|\(\))|\(anonymous namespace\)|\(\)|[^]/g;
  let short = "";
  let depth = 0;
  for (const [piece] of name.matchAll(pieces)) {
    if (piece === "<" || piece === "(") short += depth++ ? "" : `${piece}…`;
    else if (piece === ">" || piece === ")") short += --depth ? "" : piece;
    else if (!depth) short += piece;
  }
  return depth ? name : short;
}

/**
 * A context's frames from the outermost, or a name alone.
 * @param {string} subject
 */
export const framesOf = (subject) =>
  /^\[.+\]$/.test(subject) ? subject.slice(1, -1).split(" @ ") : [subject];

/** @param {Answer} answer @param {string} subject */
export function readable({ demangled = {} }, subject) {
  return Object.hasOwn(demangled, subject) ? demangled[subject] : subject;
}

/**
 * A link to a function, or to a context with its callers on a second line.
 * @param {Place} place @param {Answer} answer @param {string} subject
 * @param {string} [callSite] a location in it
 */
export function subjectLink(place, answer, subject, callSite) {
  const title = readable(answer, subject);
  const [leaf, ...callers] = framesOf(title).map(abbreviate).reverse();
  const href = place.link("function", { function: subject });
  const site = callSite !== undefined && el("span", { class: "faint" }, `:${callSite}`);
  return el(
    "div",
    { title },
    el("a", { class: "name line", href }, leaf, site),
    callers.length > 0 && el("span", { class: "name line faint" }, `← ${callers.join(" ← ")}`),
  );
}
