// Two builds, side by side.
import { el } from "./dom.js";
import { subjectLink } from "./names.js";
import { FIRST_ROWS, card, statList, lazyCards, notice, ranking, table } from "./panels.js";
import { coverage, menu, profileTitle, selectionForm, warnings } from "./selection.js";
import { count, percent } from "./units.js";

/**
 * @typedef {import("./state.js").PageState} PageState
 * @typedef {import("./replies.js").Build} Build
 */
/** @typedef {import("./replies.js").Answer & import("./replies.js").Diff &
 *            {base_selection: import("./replies.js").Selection}} Reply */

/** @type {import("./panels.js").Column<import("./replies.js").Change>[]} */
const CHANGE_COLUMNS = [
  ["Base count", "number", (row) => count(row.base_count)],
  ["Count", "number", (row) => count(row.count)],
  ["Base share", "number", (row) => percent(row.base_share)],
  ["Share", "number", (row) => percent(row.share)],
  [
    "Change",
    "number",
    ({ share, base_share }) => {
      const points = (100 * Math.abs(share - base_share)).toFixed(2);
      return el(
        "span",
        { class: share > base_share ? "increase" : "decrease" },
        `${share > base_share ? "+" : "−"}${points} pp`,
      );
    },
  ],
];

/** @param {PageState} state @param {Reply} reply */
function functionRows(state, reply) {
  const rows = table(reply.functions, [
    ["Function", "wide", ({ context }) => subjectLink(state, reply, context)],
    ...CHANGE_COLUMNS,
  ]);
  return { rows, total: reply.changed_functions };
}

/** @param {PageState} state @param {Reply} reply */
function candidateRows(state, reply) {
  const rows = table(reply.candidates, [
    ["Callee", "half", ({ callee }) => subjectLink(state, reply, callee)],
    ["Call site", "half", (call) => subjectLink(state, reply, call.caller, call)],
    ...CHANGE_COLUMNS,
  ]);
  return { rows, total: reply.changed_candidates };
}

/**
 * The build before those selected, if there is one.
 * @param {PageState} state @param {Build[]} builds
 */
async function previousBuild(state, builds) {
  /** @type {import("./replies.js").Answer} */
  const { selection } = await state.query("summary", { top: 1 });
  const names = builds.map(({ name }) => name);
  const last = names.reduce((found, name, i) => (selection.builds.includes(name) ? i : found), 0);
  return names.slice(last + 1, last + 2);
}

/** @param {PageState} state @param {Build[]} builds @param {string[]} chosen */
async function comparison(state, builds, chosen) {
  const base_build = chosen.length ? chosen : await previousBuild(state, builds);
  if (!base_build.length) {
    const command = el("code", {}, "profhub push PROFILE FILE --build NAME");
    const advice = notice("Choose a base build above, or push another build with ", command, ".");
    return [card("There is no earlier build to compare with", "", advice)];
  }
  const { workload, method, since, until, half_life } = state.selection;
  const base = {
    base_build,
    base_workload: workload,
    base_method: method,
    base_since: since,
    base_until: until,
    base_half_life: half_life,
  };
  /** @param {number} top @returns {Promise<Reply>} */
  const query = (top) => state.query("diff", { ...base, top, demangle: 1 });
  const first = await query(FIRST_ROWS);
  const same = "Nothing changed. Choose two different builds above.";
  return [
    el(
      "div",
      { class: "faint whole", id: "coverage" },
      el("p", {}, `Covers ${coverage(first.selection)}`),
      el("p", {}, `Against ${coverage(first.base_selection)}`),
    ),
    ...warnings(first),
    card(
      "Overlap",
      "as llvm-profdata overlap measures it",
      statList({
        Similarity: percent(first.similarity),
        Samples: percent(first.sample_overlap),
        Functions: percent(first.function_overlap),
        "Hot functions": percent(first.hot_function_overlap),
        "Hot blocks": percent(first.hot_block_overlap),
      }),
    ),
    card(
      "Functions",
      "the largest changes in the share of samples first; pp is percentage points",
      ranking(state, first, query, (reply) => functionRows(state, reply), same),
    ),
    card(
      "Inline candidates",
      "the largest changes in the share of all calls first",
      ranking(state, first, query, (reply) => candidateRows(state, reply), same),
    ),
  ];
}

/** @param {PageState} state */
export function compareView(state) {
  const builds = state.builds();
  const chosen = state.parameters.getAll("base_build");
  const names = builds.then((all) => all.map(({ name }) => name));
  return [
    profileTitle(state),
    selectionForm(state, builds, {}, menu("base_build", chosen, "previous build", names)),
    lazyCards(state, async () => comparison(state, await state.builds(), chosen)),
  ];
}
