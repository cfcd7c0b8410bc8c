// Functions and contexts, shortened so that the part that tells them apart stays visible.
import { el } from "./dom.js";
import { groupsOf, shortenTogether, tellingCallers } from "./short_names.js";

/**
 * @typedef {import("./replies.js").Answer} Answer
 * @typedef {import("./state.js").PageState} PageState
 */

const KEYS_OF_SUBJECTS = ["context", "function", "caller", "callee"];

/** @param {string} name */
export const abbreviate = (name) => shortenTogether([name]).get(name) ?? name;

/**
 * A context's frames from the outermost, or a name alone.
 * @param {string} subject
 */
export const framesOf = (subject) =>
  /^\[.+\]$/.test(subject) ? subject.slice(1, -1).split(" @ ") : [subject];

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

/** @param {unknown} value a reply, or a part of one @returns {string[]} */
const subjectsIn = (value) =>
  Object.entries(value ?? {}).flatMap(([key, member]) => {
    if (typeof member === "object") return key === "demangled" ? [] : subjectsIn(member);
    return KEYS_OF_SUBJECTS.includes(key) ? [String(member)] : [];
  });

/**
 * Some symbols demangle alike, such as a class's destructors, or static functions of two files.
 * @param {string} subject @param {string[]} alike
 */
const tellingSymbols = (subject, alike) =>
  framesOf(subject)
    .filter((frame, i) => alike.some((other) => framesOf(other)[i] !== frame))
    .join(", ");

/**
 * Labels all functions and contexts of a reply, no two alike.
 * @param {Answer} answer
 * @returns {Map<string, {leaf: string, callers: string, symbols: string}>}
 */
function labelAll(answer) {
  const alike = groupsOf([...new Set(subjectsIn(answer))], (one) => displayName(answer, one));
  const chains = alike.map(([subject]) => framesOf(displayName(answer, subject)).reverse());
  const short = shortenTogether(chains.flat());
  const labels = new Map();
  const rows = alike.map((subjects, i) => ({ subjects, chain: chains[i] }));
  for (const ofOneFunction of groupsOf(rows, ({ chain }) => chain[0])) {
    const others = ofOneFunction.map(({ chain }) => chain);
    for (const { subjects, chain } of ofOneFunction) {
      const leaf = short.get(chain[0]);
      const callers = tellingCallers(chain, others)
        .map((frame) => short.get(frame) ?? frame)
        .join(" ← ");
      for (const subject of subjects)
        labels.set(subject, { leaf, callers, symbols: tellingSymbols(subject, subjects) });
    }
  }
  return labels;
}

/** @type {WeakMap<Answer, ReturnType<typeof labelAll>>} */
const labelsByAnswer = new WeakMap();

/** @param {Answer} answer @param {string} subject */
function labelOf(answer, subject) {
  const labels = labelsByAnswer.get(answer) ?? labelAll(answer);
  labelsByAnswer.set(answer, labels);
  return labels.get(subject) ?? { leaf: displayName(answer, subject), callers: "", symbols: "" };
}

/** @param {string} text */
const faintLine = (text) => el("span", { class: "name line faint" }, text);

/**
 * A link to a function, or to a context with its callers on a second line.
 * @param {PageState} state @param {Answer} answer @param {string} subject
 * @param {import("./replies.js").Place} [callSite] in the subject
 */
export function subjectLink(state, answer, subject, callSite) {
  const title = displayName(answer, subject);
  const { leaf, callers, symbols } = labelOf(answer, subject);
  const href = state.link("function", { function: subject });
  const site =
    callSite !== undefined &&
    el("span", { class: "faint" }, callSite.file ? " " : ":", placeLabel(answer, callSite));
  return el(
    "div",
    { title },
    el("a", { class: "name line", href }, leaf, site),
    callers && faintLine(`← ${callers}`),
    symbols && faintLine(symbols),
  );
}

/**
 * A link to a context, labelled with its callers alone.
 * @param {PageState} state @param {Answer} answer @param {string} context
 */
export function callersLink(state, answer, context) {
  const title = displayName(answer, context);
  const { callers, symbols } = labelOf(answer, context);
  const href = state.link("function", { function: context });
  return el(
    "a",
    { class: "name line", href, title },
    callers || "(no caller: the top-level record)",
    symbols && faintLine(symbols),
  );
}
