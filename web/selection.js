// What every view of a profile has at its top: the tabs, the selection and the export.
import { get } from "./api.js";
import { el, fill, form, labelled } from "./dom.js";
import { findForm } from "./find.js";
import { explainError } from "./panels.js";
import { count, counted, minute, sentence } from "./units.js";

/**
 * @typedef {import("./state.js").PageState} PageState
 * @typedef {import("./api.js").Parameters} Parameters
 */

/** @param {PageState} state */
export function profileTitle(state) {
  const tabs = Object.entries({ profile: "Overview", builds: "Builds", compare: "Compare" }).map(
    ([view, label]) =>
      el(
        "a",
        { href: state.link(view), ...(view === state.view && { "aria-current": "page" }) },
        label,
      ),
  );
  const find = findForm(state);
  const heading = el("h1", {}, state.profile);
  return el("div", { class: "title" }, heading, el("nav", { "aria-label": "Views" }, tabs), find);
}

/**
 * A menu whose value is a list in JSON, as a URL may name several builds or workloads.
 * @param {string} id @param {string[]} chosen
 * @param {string} byDefault the label of the empty choice
 * @param {Promise<string[]>} names
 */
export function menu(id, chosen, byDefault, names) {
  const select = el("select", { id });
  /** @param {string[][]} choices */
  function offer(choices) {
    const value = select.value || JSON.stringify(chosen);
    const labels = new Map(
      choices.map((list) => [JSON.stringify(list), list.join(", ") || byDefault]),
    );
    fill(
      select,
      [...labels].map(([key, label]) => el("option", { value: key }, label)),
    );
    select.value = value;
  }
  offer([chosen]);
  // The view itself reports a failure.
  names.then((all) => offer([[], ...all.map((name) => [name]), chosen])).catch(() => {});
  return select;
}

/**
 * @param {PageState} state
 * @param {Promise<import("./replies.js").Build[]>} builds
 * @param {Parameters} kept what the view has in the URL beside the selection
 * @param {HTMLSelectElement} [base] a menu for base_build
 */
export function selectionForm(state, builds, kept, base) {
  const { selection } = state;
  const buildNames = builds.then((all) => [...all.map(({ name }) => name), "all"]);
  const workloadNames = builds.then((all) =>
    all.flatMap(({ workloads }) => workloads.map(({ name }) => name)).sort(),
  );
  const build = menu("build", selection.build, "newest", buildNames);
  const workload = menu("workload", selection.workload, "all", workloadNames);
  const methods = Promise.resolve(["hardware", "software", "timer", "unknown", "all"]);
  const method = menu("method", selection.method, "best", methods);
  const [since, until, halfLife] = [
    ["since", "7d, or a date"],
    ["until", "now"],
    ["half_life", "none"],
  ].map(([id, placeholder]) => el("input", { id, placeholder, value: selection[id][0] ?? "" }));
  const controls = [
    base ? labelled("Base build", base) : null,
    labelled("Build", build),
    labelled("Workload", workload),
    labelled("Method", method),
    labelled("Since", since),
    labelled("Until", until),
    labelled("Half-life", halfLife),
    el("button", { id: "apply", class: "primary" }, "Apply"),
  ];
  return form(controls, () => {
    location.hash = state.link(state.view, {
      ...kept,
      base_build: base ? JSON.parse(base.value) : null,
      build: JSON.parse(build.value),
      workload: JSON.parse(workload.value),
      method: JSON.parse(method.value),
      since: since.value.trim(),
      until: until.value.trim(),
      half_life: halfLife.value.trim(),
    });
  });
}

/** @type {Record<string, string>} */
const SUFFIXES = { extbinary: "prof", text: "txt", binary: "prof", gcov: "afdo", pprof: "pgo" };

/**
 * @param {PageState} state @param {string} format
 * @returns {Promise<import("./replies.js").Answer>} whose warnings say what the format left out
 */
async function download(state, format) {
  const path = ["profiles", state.profile, "export"];
  const reply = await get(path, { ...state.selection, format }, "blob");
  const href = URL.createObjectURL(reply.response);
  el("a", { href, download: `${state.profile}.${SUFFIXES[format]}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
  return JSON.parse(reply.getResponseHeader("Profhub-Answer") ?? '{"warnings": []}');
}

/**
 * @param {PageState} state
 * @param {HTMLElement} problems shows a failure, or what the format could not hold
 */
export function exportForm(state, problems) {
  const formats = Object.keys(SUFFIXES).map((name) => el("option", {}, name));
  const format = el("select", { id: "format" }, formats);
  const start = el("button", { id: "export" }, "Export");
  return form([labelled("Format", format), start], async () => {
    if (start.textContent !== "Export") return;
    start.textContent = "Exporting…";
    await download(state, format.value).then(
      (answer) => fill(problems, warnings(answer)),
      (error) => fill(problems, explainError(state, error)),
    );
    start.textContent = "Export";
  });
}

/** @param {string} noun @param {string[]} names */
const listed = (noun, names) =>
  names.length > 3 ? counted(names.length, noun) : `${noun} ${names.join(", ")}`;

/**
 * One line that says which samples a reply covers.
 * @param {import("./replies.js").Selection} selection
 */
export function coverage(selection) {
  const { builds, workloads, since, until, kind, fragments, sampled, left_out_samples } = selection;
  const parts = [
    listed("build", builds),
    listed("workload", workloads),
    counted(fragments, "fragment"),
    sampled,
    since && until && `${minute(since)} to ${minute(until)} UTC`,
    kind && `${kind} profile`,
    left_out_samples && `${count(left_out_samples)} samples left out (other probe checksums)`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @param {import("./replies.js").Answer} answer */
export const warnings = (answer) =>
  answer.warnings.map((warning) => el("p", { class: "problem" }, sentence(warning)));
