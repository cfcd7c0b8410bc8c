// The cards that views are made of, with their loading, empty and error states.
import { Refusal, wantAnotherToken } from "./api.js";
import { button, el, fill } from "./dom.js";
import { count, sentence } from "./units.js";

/** @typedef {import("./dom.js").Child} Child @typedef {import("./place.js").Place} Place */

export const FIRST_ROWS = 15;

/** @type {Record<string, string>} */
const ADVICE = {
  unreachable: "Check that profhubd is running, and profhub web if you came through that.",
  forbidden: "Ask whoever runs the daemon for the query right to this.",
  unknown_profile: "Choose one under Profiles.",
  empty_selection: "Widen the selection above, or see what there is under Builds.",
  unknown_function: "Check the name against the nearest ones, or choose another build above.",
  bad_parameter: "Correct it above, or go back.",
  wrong_kind: "Choose builds of one kind; Builds shows the kinds.",
  too_long: "Go back, and choose a frame nearer the top.",
  busy: "Try again in a moment.",
};

/** @param {Child[]} children */
export const notice = (...children) => el("div", { class: "notice" }, children);

/** @param {string} title @param {string} hint @param {Child[]} children */
export function card(title, hint, ...children) {
  const head = [el("h2", {}, title), el("span", { class: "faint" }, hint)];
  return el("section", { "aria-label": title }, el("div", { class: "head" }, head), children);
}

/**
 * What went wrong, and what to do.
 * @param {Place} place @param {unknown} error
 */
export function explain(place, error) {
  const { code, message, nearest } =
    error instanceof Refusal ? error : new Refusal("unreachable", String(error));
  const links = nearest.map((name) => {
    const href = place.link("function", { function: name });
    return el("li", {}, el("a", { class: "name line", href }, name));
  });
  return [
    el("p", { class: "problem", role: "alert" }, sentence(message)),
    el("p", {}, ADVICE[code] ?? "The daemon's log may say more."),
    code === "forbidden" &&
      el(
        "p",
        {},
        button("Use another token", () => wantAnotherToken("")),
      ),
    links.length > 0 && el("ul", { "aria-label": "Nearest names" }, links),
  ];
}

/**
 * Fills an element with what `load` gives, or with why it failed.
 * @param {Place} place @param {HTMLElement} body @param {() => Promise<Child[]>} load
 */
export async function loadInto(place, body, load, signal = place.signal) {
  body.setAttribute("aria-busy", "true");
  if (!body.firstChild)
    fill(body, [notice("Loading… The first look at a large selection takes longest.")]);
  const retry = async () => {
    await loadInto(place, body, load, signal);
    /** @type {HTMLElement | null} */ (body.querySelector("a, button"))?.focus();
  };
  const children = await load().catch((error) => [
    card("This cannot be shown", "", notice(...explain(place, error), button("Try again", retry))),
  ]);
  if (signal.aborted) return;
  fill(body, children);
  body.removeAttribute("aria-busy");
}

/**
 * Cards that come once they are loaded.
 * @param {Place} place @param {() => Promise<Child[]>} load
 */
export function later(place, load) {
  const body = el("div", { class: "stack" });
  loadInto(place, body, load);
  return body;
}

/**
 * @template Row
 * @typedef {[title: string, style: "" | "number" | "wide" | "half" | "prose",
 *            cell: (row: Row) => Child | Child[]]} Column
 */

/** @template Row @param {Row[]} rows @param {Column<Row>[]} columns */
export function table(rows, columns) {
  const titles = columns.map(([title, style]) => el("th", { class: style, scope: "col" }, title));
  const lines = rows.map((row) =>
    el(
      "tr",
      {},
      columns.map(([, style, cell]) => el("td", { class: style }, cell(row))),
    ),
  );
  const whole = el("table", {}, el("thead", {}, el("tr", {}, titles)), el("tbody", {}, lines));
  return el("div", { class: "scroller" }, whole);
}

/**
 * The first rows of a ranking, and a button for more.
 * @template Reply
 * @param {Place} place
 * @param {Reply} first the reply for FIRST_ROWS
 * @param {(top: number) => Promise<Reply>} ask
 * @param {(reply: Reply, top: number) => {rows: Child, total: number | null}} draw
 *   `total` is null if there may be any number more
 * @param {string} whenEmpty
 */
export function ranking(place, first, ask, draw, whenEmpty) {
  const body = el("div");
  /** @param {Reply} reply @param {number} top @returns {Child[]} */
  function show(reply, top) {
    const { rows, total } = draw(reply, top);
    if (total === 0) return [notice(whenEmpty)];
    if (total !== null && total <= top) return [rows];
    const more = button("Show more", async () => {
      await loadInto(place, body, async () => show(await ask(4 * top), 4 * top));
      const firstNew = body.querySelectorAll("tbody tr")[top]?.querySelector("a");
      (firstNew ?? body.querySelector("button"))?.focus({ preventScroll: true });
    });
    const extent = total === null ? `The first ${count(top)}` : `${count(top)} of ${count(total)}`;
    return [rows, el("div", { class: "foot" }, more, extent)];
  }
  return fill(body, show(first, FIRST_ROWS));
}

/** @param {Record<string, string>} values by their labels */
export function figures(values) {
  const pairs = Object.entries(values);
  return el(
    "dl",
    {},
    pairs.map(([term, value]) => el("div", {}, el("dt", {}, term), el("dd", {}, value))),
  );
}

/** @param {number} part from 0 to 1 */
export function meter(part) {
  const bar = el("span");
  bar.style.width = `${100 * part}%`;
  return el("span", { class: "meter", "aria-hidden": "true" }, bar);
}

/** @param {Record<string, boolean>} flags by their labels */
export function tags(flags) {
  return Object.keys(flags)
    .filter((label) => flags[label])
    .map((label) => el("span", { class: "tag" }, label));
}

/**
 * A count from a control-flow graph gets a ~.
 * @param {import("./replies.js").Call} call
 */
export const callCount = (call) => (call.estimated ? "~" : "") + count(call.count);
