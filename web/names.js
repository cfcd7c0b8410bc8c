// Functions and contexts, shortened so that the part that tells them apart stays visible.
import { el } from "./dom.js";

/**
 * @typedef {import("./replies.js").Answer} Answer
 * @typedef {import("./state.js").PageState} PageState
 */

const LONGEST_PLAIN_NAME = 48;
const LONGEST_CALLER = 36;

/**
 * Hides template arguments and parameters, as in `std::map<…>::find(…)`.
 * @param {string} name
 */
function elideBrackets(name) {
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

/** @param {string} name */
export const abbreviate = (name) =>
  name.length <= LONGEST_PLAIN_NAME ? name : elideBrackets(name);

/**
 * The fullest form that fits, or else the function without its scope.
 * @param {string} name @param {number} letters
 */
function shortenTo(name, letters) {
  if (name.length <= letters) return name;
  const short = elideBrackets(name);
  if (short.length <= letters) return short;
  const scopes = short.replace(/<…>|\(…?\)( const)?$/g, "").split("::");
  const withClass = scopes.slice(-2).join("::");
  return withClass.length <= letters ? withClass : scopes[scopes.length - 1];
}

/**
 * A context's frames from the outermost, or a name alone.
 * @param {string} subject
 */
export const framesOf = (subject) =>
  /^\[.+\]$/.test(subject) ? subject.slice(1, -1).split(" @ ") : [subject];

/**
 * The callers in a context, the nearest first.
 * @param {string} context
 */
const callersIn = (context) =>
  framesOf(context)
    .slice(0, -1)
    .map((frame) => shortenTo(frame, LONGEST_CALLER))
    .reverse()
    .join(" ← ");

/**
 * A line above its function's first has an offset that wraps at 2^16 or 2^32: 65501 is -35.
 * @param {Answer} answer @param {string} location
 */
function signedLocation({ selection }, location) {
  if (selection.kind?.endsWith("probe")) return location;
  return location.replace(/^\d+/, (digits) => {
    const offset = BigInt(digits);
    return String(BigInt.asIntN(offset < 2 ** 16 ? 16 : 32, offset));
  });
}

/**
 * `file:line` without the file's folders where the line is known, and else the offset or probe.
 * @param {Answer} answer @param {import("./replies.js").Place} place
 */
export function placeLabel(answer, { location, file, line }) {
  if (!file) return signedLocation(answer, location);
  const discriminator = location.replace(/^\d+/, "");
  const label = `${file.split("/").at(-1)}:${line}${discriminator}`;
  return el("span", { title: `${file}:${line}` }, label);
}

/** @param {Answer} answer @param {string} subject */
export function displayName(answer, subject) {
  const { demangled = {} } = answer;
  const name = Object.hasOwn(demangled, subject) ? demangled[subject] : subject;
  return name.replace(/:([\d.]+) @ /g, (_, site) => `:${signedLocation(answer, site)} @ `);
}

/**
 * A link to a function, or to a context with its callers on a second line.
 * @param {PageState} state @param {Answer} answer @param {string} subject
 * @param {import("./replies.js").Place} [callSite] in the subject
 */
export function subjectLink(state, answer, subject, callSite) {
  const title = displayName(answer, subject);
  const leaf = abbreviate(framesOf(title).at(-1) ?? "");
  const callers = callersIn(title);
  const href = state.link("function", { function: subject });
  const site =
    callSite !== undefined &&
    el("span", { class: "faint" }, callSite.file ? " " : ":", placeLabel(answer, callSite));
  return el(
    "div",
    { title },
    el("a", { class: "name line", href }, leaf, site),
    callers && el("span", { class: "name line faint" }, `← ${callers}`),
  );
}

/**
 * A link to a context, labelled with its callers alone.
 * @param {PageState} state @param {Answer} answer @param {string} context
 */
export function callersLink(state, answer, context) {
  const title = displayName(answer, context);
  const callers = callersIn(title);
  const href = state.link("function", { function: context });
  return el(
    "a",
    { class: "name line", href, title },
    callers || "(no caller: the top-level record)",
  );
}
