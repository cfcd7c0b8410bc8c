// A selection: its flame graph, hot functions and inline candidates.
import { el } from "./dom.js";
import { flameCard } from "./flame_card.js";
import { subjectLink } from "./names.js";
import { FIRST_ROWS, callCount, card, later, meter, ranking, table, tags } from "./panels.js";
import { coverage, exportForm, profileTitle, selectionForm, warnings } from "./selection.js";
import { count, percent, share } from "./units.js";

/** @typedef {import("./place.js").Place} Place */

/** @param {Place} place @param {import("./replies.js").Hot} hot */
function hotRows(place, hot) {
  const rows = table(hot.functions, [
    ["Function", "wide", ({ context }) => subjectLink(place, hot, context)],
    ["", "", (row) => meter(share(row.total_samples, hot.functions[0].total_samples))],
    ["Samples", "number", (row) => count(row.total_samples)],
    ["Share", "number", (row) => percent(share(row.total_samples, hot.total_samples))],
    ["Entries", "number", (row) => count(row.head_estimate)],
  ]);
  return { rows, total: hot.hot_functions };
}

/** @param {Place} place @param {import("./replies.js").Inline} reply @param {number} top */
function candidateRows(place, reply, top) {
  const { candidates } = reply;
  const rows = table(candidates, [
    ["Callee", "half", ({ callee }) => subjectLink(place, reply, callee)],
    ["Call site", "half", ({ caller, location }) => subjectLink(place, reply, caller, location)],
    ["Count", "number", callCount],
    ["Size", "number", ({ size }) => count(size)],
    ["", "", ({ hot, inlined }) => tags({ hot, inlined })],
  ]);
  return { rows, total: candidates.length < top ? candidates.length : null };
}

/** @param {Place} place */
async function overview(place) {
  /** @param {number} top @returns {Promise<import("./replies.js").Hot>} */
  const askHot = (top) => place.ask("hot", { top, demangle: 1 });
  /** @param {number} top @returns {Promise<import("./replies.js").Inline>} */
  const askInline = (top) => place.ask("inline", { top, demangle: 1 });
  const [hot, inline] = await Promise.all([askHot(FIRST_ROWS), askInline(FIRST_ROWS)]);
  const functions = ranking(
    place,
    hot,
    askHot,
    (reply) => hotRows(place, reply),
    "Nothing is above the hot threshold. Push more samples, or widen the selection.",
  );
  const candidates = ranking(
    place,
    inline,
    askInline,
    (reply, top) => candidateRows(place, reply, top),
    "No calls were sampled. They come from profiles that were collected with branch records.",
  );
  return [
    el("p", { class: "faint whole", id: "coverage" }, `Covers ${coverage(hot.selection)}`),
    ...warnings(hot),
    flameCard(place),
    card("Hot functions", "with their inlinees; entries are LLVM's estimate", functions),
    card("Inline candidates", "the most calls first; size is in lines", candidates),
  ];
}

/** @param {Place} place */
export function profileView(place) {
  const problems = el("div", { class: "stack tight", "aria-live": "polite" });
  const forms = [selectionForm(place, place.builds(), {}), exportForm(place, problems)];
  const toolbar = el("div", { class: "toolbar" }, forms);
  return [
    profileTitle(place),
    el("div", { class: "stack tight" }, toolbar, problems),
    later(place, () => overview(place)),
  ];
}
