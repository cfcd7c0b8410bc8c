// Two builds, side by side.
import { el } from "./dom.js";
import { subjectLink } from "./names.js";
import { FIRST_ROWS, card, figures, later, notice, ranking, table } from "./panels.js";
import { coverage, menu, profileTitle, selectionForm, warnings } from "./selection.js";
import { count, percent } from "./units.js";

/** @typedef {import("./place.js").Place} Place @typedef {import("./replies.js").Build} Build */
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
        { class: share > base_share ? "rose" : "fell" },
        `${share > base_share ? "+" : "−"}${points} pp`,
      );
    },
  ],
];

/** @param {Place} place @param {Reply} reply */
function functionRows(place, reply) {
  const rows = table(reply.functions, [
    ["Function", "wide", ({ context }) => subjectLink(place, reply, context)],
    ...CHANGE_COLUMNS,
  ]);
  return { rows, total: reply.changed_functions };
}

/** @param {Place} place @param {Reply} reply */
function candidateRows(place, reply) {
  const rows = table(reply.candidates, [
    ["Callee", "half", ({ callee }) => subjectLink(place, reply, callee)],
    ["Call site", "half", ({ caller, location }) => subjectLink(place, reply, caller, location)],
    ...CHANGE_COLUMNS,
  ]);
  return { rows, total: reply.changed_candidates };
}

/**
 * The build before those selected, if there is one.
 * @param {Place} place @param {Build[]} builds
 */
async function previousBuild(place, builds) {
  /** @type {import("./replies.js").Answer} */
  const { selection } = await place.ask("summary", { top: 1 });
  const names = builds.map(({ name }) => name);
  const last = names.reduce((found, name, i) => (selection.builds.includes(name) ? i : found), 0);
  return names.slice(last + 1, last + 2);
}

/** @param {Place} place @param {Build[]} builds @param {string[]} chosen */
async function comparison(place, builds, chosen) {
  const base_build = chosen.length ? chosen : await previousBuild(place, builds);
  if (!base_build.length) {
    const command = el("code", {}, "profhub push PROFILE FILE --build NAME");
    const advice = notice("Choose a base build above, or add another with ", command, ".");
    return [card("There is no earlier build to compare with", "", advice)];
  }
  const { workload, method, since, until, half_life } = place.selection;
  const base = {
    base_build,
    base_workload: workload,
    base_method: method,
    base_since: since,
    base_until: until,
    base_half_life: half_life,
  };
  /** @param {number} top @returns {Promise<Reply>} */
  const ask = (top) => place.ask("diff", { ...base, top, demangle: 1 });
  const first = await ask(FIRST_ROWS);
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
      figures({
        Similarity: percent(first.similarity),
        Samples: percent(first.sample_overlap),
        Functions: percent(first.function_overlap),
        "Hot functions": percent(first.hot_function_overlap),
        "Hot blocks": percent(first.hot_block_overlap),
      }),
    ),
    card(
      "Functions",
      "the largest changes of share first, in percentage points",
      ranking(place, first, ask, (reply) => functionRows(place, reply), same),
    ),
    card(
      "Inline candidates",
      "by their share of all calls",
      ranking(place, first, ask, (reply) => candidateRows(place, reply), same),
    ),
  ];
}

/** @param {Place} place */
export function compareView(place) {
  const builds = place.builds();
  const chosen = place.given.getAll("base_build");
  const names = builds.then((all) => all.map(({ name }) => name));
  return [
    profileTitle(place),
    selectionForm(place, builds, {}, menu("base_build", chosen, "the one before", names)),
    later(place, async () => comparison(place, await place.builds(), chosen)),
  ];
}
