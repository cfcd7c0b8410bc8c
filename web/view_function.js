// One function, or one context of it.
import { el } from "./dom.js";
import {
  abbreviate,
  callersLink,
  framesOf,
  readable,
  signedLocation,
  subjectLink,
} from "./names.js";
import {
  FIRST_ROWS,
  callCount,
  card,
  figures,
  later,
  meter,
  notice,
  ranking,
  table,
  tags,
} from "./panels.js";
import { coverage, profileTitle, selectionForm, warnings } from "./selection.js";
import { count, percent, share } from "./units.js";

/** @typedef {import("./place.js").Place} Place */
/** @typedef {import("./replies.js").Answer & import("./replies.js").FunctionLists} Report */

/** @type {Record<string, string>} */
const BASES = {
  head: "The estimate is the head samples themselves.",
  body: "The estimate is the count of its first line.",
  inlinees: "The estimate is that of the inlinees at its first location.",
  floor: "It has samples, but none at its start, so the estimate is 1.",
  none: "It has no samples to estimate from.",
};

/** @param {Place} place @param {Report} report */
function heading(place, report) {
  const whole = readable(report, report.function);
  const name = abbreviate(framesOf(whole).at(-1) ?? "");
  const leaf = framesOf(report.function).at(-1) ?? "";
  const everywhere = el(
    "a",
    { href: place.link("function", { function: leaf }) },
    "See all its contexts",
  );
  return el(
    "div",
    { class: "stack tight" },
    el("h2", { class: "name subject" }, name),
    whole !== name && el("p", { class: "name whole faint" }, whole),
    leaf !== report.function && el("p", {}, "This is one context of the function. ", everywhere),
    el("p", { class: "faint whole", id: "coverage" }, `Covers ${coverage(report.selection)}`),
    warnings(report),
  );
}

/** @param {import("./replies.js").Head} head */
function headCards({ head_samples, head_estimate, basis, total_samples, all_contexts }) {
  const own = figures({
    "Head samples": count(head_samples),
    Estimate: count(head_estimate),
    Basis: basis ?? "–",
    "Total samples": count(total_samples),
  });
  const all = figures({
    Instances: count(all_contexts.instances),
    Estimate: count(all_contexts.head_estimate),
    "Total samples": count(all_contexts.total_samples),
  });
  const hint = basis
    ? BASES[basis]
    : "It has no record of its own; see the sums over its contexts.";
  return [card("Entries", hint, own), card("In all contexts", "inlined instances included", all)];
}

/** @param {Place} place @param {Report} report */
function callerRows(place, report) {
  const rows = table(report.callers, [
    ["Call site", "wide", ({ caller, location }) => subjectLink(place, report, caller, location)],
    ["", "", ({ inlined }) => tags({ inlined })],
    ["Count", "number", callCount],
  ]);
  return { rows, total: report.total_callers };
}

/** @param {Place} place @param {import("./replies.js").Callees} reply @param {number} top */
function calleeRows(place, reply, top) {
  const calls = reply.sites
    .flatMap(({ location, indirect, callees }) =>
      callees.map((call) => ({ ...call, location, indirect })),
    )
    .sort((a, b) => Number(BigInt(b.count) - BigInt(a.count)));
  const rows = table(calls.slice(0, top), [
    ["Callee", "wide", ({ callee }) => subjectLink(place, reply, callee)],
    ["", "", ({ indirect, inlined }) => tags({ indirect, inlined })],
    ["Location", "number", ({ location }) => signedLocation(reply, location)],
    ["Count", "number", callCount],
  ]);
  return { rows, total: calls.length };
}

/** @param {Place} place @param {Report} report */
function contextRows(place, report) {
  const rows = table(report.contexts, [
    ["Reached from", "wide", ({ context }) => callersLink(place, report, context)],
    ["Entries", "number", (row) => count(row.head_estimate)],
    ["Samples", "number", (row) => count(row.total_samples)],
  ]);
  return { rows, total: report.total_contexts };
}

/** @param {Report} report @param {string} unit */
function lineRows(report, unit) {
  const { lines, total_lines } = report;
  const rows = table(lines, [
    [unit, "", ({ location }) => signedLocation(report, location)],
    ["Heat", "wide", (line) => meter(share(line.count, lines[0].count))],
    ["Count", "number", (line) => count(line.count)],
  ]);
  return { rows, total: total_lines };
}

/** @param {Place} place @param {Report} report */
async function blocksCard(place, report) {
  if (!report.has_ir) {
    const command = el("code", {}, "profhub push-ir PROFILE FILE");
    return card(
      "Blocks",
      "",
      notice("No IR was pushed for this function. Add it with ", command, "."),
    );
  }
  const reply = await place.ask("blocks", { function: report.function });
  /** @type {import("./replies.js").Block[]} */
  const blocks = reply.functions[0].blocks;
  const most = blocks.reduce((largest, { relative }) => Math.max(largest, relative), 0);
  /** @param {number} top */
  const draw = (top) => ({
    total: blocks.length,
    rows: table(blocks.slice(0, top), [
      ["Block", "", ({ name }) => el("span", { class: "name label", title: name }, name)],
      ["Heat", "", ({ relative }) => meter(share(relative, most))],
      ["Per entry", "number", ({ relative }) => String(Number(relative.toPrecision(3)))],
      ["Count", "number", (block) => count(block.count)],
      ["Samples", "number", (block) => count(block.samples)],
      [
        "Successors",
        "prose",
        ({ successors }) =>
          successors
            .map(({ block, probability, rule }) => `${block} ${percent(probability)} (${rule})`)
            .join(", "),
      ],
    ]),
  });
  const rows = ranking(place, FIRST_ROWS, async (top) => top, draw, "It has no blocks.");
  return card("Blocks", "in the order of the IR", rows);
}

/** @param {Place} place @param {string | null} subject */
async function details(place, subject) {
  /** @param {number} top @returns {Promise<Report>} */
  const ask = (top) =>
    place.ask("function", { function: subject, lookup: "complete", top, demangle: 1 });
  const report = await ask(FIRST_ROWS);
  const [heads, calls, blocks] = await Promise.all([
    place.ask("head", { function: report.function }),
    place.ask("callees", { function: report.function, demangle: 1 }),
    blocksCard(place, report),
  ]);
  const hasProbes = report.selection.kind?.endsWith("probe");
  const callers = ranking(
    place,
    report,
    ask,
    (reply) => callerRows(place, reply),
    "No call to it was sampled. Its callers may be in another profile.",
  );
  const callees = ranking(
    place,
    calls,
    async () => calls,
    (reply, top) => calleeRows(place, reply, top),
    "No call from it was sampled.",
  );
  const contexts = ranking(
    place,
    report,
    ask,
    (reply) => contextRows(place, reply),
    "It has no samples of its own here. See its callers and callees.",
  );
  const lines = ranking(
    place,
    report,
    ask,
    (reply) => lineRows(reply, hasProbes ? "Probe" : "Line"),
    "None of its own lines was sampled. See its callers and callees.",
  );
  const lineHint = hasProbes ? "by probe" : "as offsets from its first line";
  return [
    heading(place, report),
    el("div", { class: "columns" }, headCards(heads.functions[0])),
    el(
      "div",
      { class: "columns" },
      el(
        "div",
        { class: "stack" },
        card("Callers", "", callers),
        card("Lines by heat", lineHint, lines),
      ),
      card("Callees", "", callees),
    ),
    card("Contexts", "the nearest caller first", contexts),
    blocks,
  ];
}

/** @param {Place} place */
export function functionView(place) {
  const subject = place.given.get("function");
  return [
    profileTitle(place),
    selectionForm(place, place.builds(), { function: subject }),
    later(place, () => details(place, subject)),
  ];
}
