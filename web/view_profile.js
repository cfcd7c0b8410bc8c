// A selection: its flame graph, hot functions and inline candidates.
import { el } from "./dom.js";
import { flameCard } from "./flame_card.js";
import { freshnessBar } from "./freshness.js";
import { subjectLink } from "./names.js";
import { FIRST_ROWS, callCount, card, lazyCards, meter, ranking, table, tags } from "./panels.js";
import { coverageNotes, exportForm, profileTitle, selectionForm } from "./selection.js";
import { count, percent, share } from "./units.js";

/** @typedef {import("./state.js").PageState} PageState */

/** @param {PageState} state @param {import("./replies.js").Hot} hot */
function hotRows(state, hot) {
  const rows = table(hot.functions, [
    ["Function", "wide", ({ context }) => subjectLink(state, hot, context)],
    ["", "", (row) => meter(share(row.total_samples, hot.functions[0].total_samples))],
    ["Samples", "number", (row) => count(row.total_samples)],
    ["Share", "number", (row) => percent(share(row.total_samples, hot.total_samples))],
    ["Entries", "number", (row) => count(row.head_estimate)],
  ]);
  return { rows, total: hot.hot_functions };
}

/** @param {PageState} state @param {import("./replies.js").Inline} reply @param {number} top */
function candidateRows(state, reply, top) {
  const { candidates } = reply;
  const rows = table(candidates, [
    ["Callee", "half", ({ callee }) => subjectLink(state, reply, callee)],
    ["Call site", "half", (call) => subjectLink(state, reply, call.caller, call)],
    ["Count", "number", callCount],
    ["Size", "number", ({ size }) => count(size)],
    ["", "", ({ hot, inlined }) => tags({ hot, inlined })],
  ]);
  return { rows, total: candidates.length < top ? candidates.length : null };
}

/** @param {PageState} state */
async function overview(state) {
  /** @param {number} top @returns {Promise<import("./replies.js").Hot>} */
  const queryHot = (top) => state.query("hot", { top, demangle: 1 });
  /** @param {number} top @returns {Promise<import("./replies.js").Inline>} */
  const queryInline = (top) => state.query("inline", { top, demangle: 1 });
  const [hot, inline] = await Promise.all([queryHot(FIRST_ROWS), queryInline(FIRST_ROWS)]);
  const functions = ranking(
    state,
    hot,
    queryHot,
    (reply) => hotRows(state, reply),
    "No function is above the hot threshold. Push more samples, or widen the selection.",
  );
  const candidates = ranking(
    state,
    inline,
    queryInline,
    (reply, top) => candidateRows(state, reply, top),
    "No calls were sampled. Call counts need a profile that was collected with branch records.",
  );
  return [
    await coverageNotes(state, hot),
    flameCard(state),
    card(
      "Hot functions",
      "samples include inlinees; entries are LLVM's estimate of how often the function was called",
      functions,
    ),
    card(
      "Inline candidates",
      "the most frequent calls first; size is the callee's, in lines",
      candidates,
    ),
  ];
}

/** @param {PageState} state */
export function profileView(state) {
  const outcome = el("div", { class: "stack tight", "aria-live": "polite" });
  const selection = selectionForm(state, {});
  const toolbar = el("div", { class: "toolbar" }, selection, exportForm(state, selection, outcome));
  return [
    profileTitle(state),
    el("div", { class: "stack tight" }, toolbar, outcome),
    lazyCards(state, () => overview(state)),
    freshnessBar(state),
  ];
}
