// The daemon's statistics and recent refusals, refreshed every two seconds.
import { getJson } from "./api.js";
import { el, fill } from "./dom.js";
import { card, explainError, statList, notice, table } from "./panels.js";
import { count, duration, size } from "./units.js";

/**
 * @typedef {import("./replies.js").Stats} Stats
 * @typedef {{stats: Stats, at: number}} StatsSample
 */

const REFRESH_MILLISECONDS = 2000;
const MAX_REFUSALS = 50;

/** @param {StatsSample} now @param {StatsSample | undefined} before */
function statCards({ stats, at }, before) {
  /** @param {"fragments" | "bytes"} key @param {(rate: number) => string} show */
  const perSecond = (key, show) =>
    before && Number(before.stats[key]) <= Number(stats[key])
      ? show((1000 * (Number(stats[key]) - Number(before.stats[key]))) / (at - before.at))
      : "–";
  /** @param {{p50: number, p99: number}} latency */
  const both = ({ p50, p99 }) => (p99 ? `${duration(p50 / 1e6)} / ${duration(p99 / 1e6)}` : "–");
  const unhealthy = "The daemon cannot store pushes now. Its log and /healthz say why.";
  return [
    !stats.healthy && el("p", { class: "problem" }, unhealthy),
    card(
      "Now",
      `refreshed every ${duration(REFRESH_MILLISECONDS / 1000)}`,
      statList({
        "Fragments per second": perSecond("fragments", (rate) => rate.toFixed(1)),
        "Bytes per second": perSecond("bytes", size),
        "Pushes waiting": count(stats.queue),
        "Commit time, median / p99": both(stats.commit_latency_us),
        "Query time, median / p99": both(stats.query_latency_us),
      }),
    ),
    el(
      "div",
      { class: "columns" },
      card(
        "Since the daemon started",
        `${duration(Math.max(stats.uptime_seconds, 1))} ago`,
        statList({
          Fragments: count(stats.fragments),
          Bytes: size(stats.bytes),
          Duplicates: count(stats.duplicates),
          Refusals: count(stats.refusals),
          Queries: count(stats.queries),
        }),
      ),
      card(
        "Memory and disk",
        "",
        statList({
          "Memory in use": size(stats.memory_bytes),
          "Size of the store": size(stats.store_bytes),
          "Free disk space": size(stats.disk_free_bytes),
        }),
      ),
    ),
  ];
}

/** @param {Stats} stats */
function refusalsCard({ profiles }) {
  const refusals = profiles
    .flatMap(({ name, recent_refusals }) =>
      recent_refusals.map((refusal) => ({ ...refusal, name })),
    )
    .sort((a, b) => b.time.localeCompare(a.time))
    .slice(0, MAX_REFUSALS);
  const rows = table(refusals, [
    ["Time (UTC)", "", ({ time }) => time.replace("T", " ").replace("Z", "")],
    ["Profile", "", ({ name }) => el("span", { class: "label", title: name }, name)],
    ["Reply", "", ({ status, code }) => `${status} ${code}`],
    ["Cause", "prose", ({ line, message }) => (line ? `line ${line}: ${message}` : message)],
  ]);
  const none = notice("No push has been refused since the daemon started.");
  return card("Recent refusals", "a refused push stores nothing", refusals.length ? rows : none);
}

/**
 * @param {import("./state.js").PageState} state
 * @param {HTMLElement} live
 * @param {HTMLElement} refused
 */
async function pollStats(state, live, refused) {
  /** @type {StatsSample | undefined} */
  let before;
  while (!state.signal.aborted) {
    try {
      const now = { stats: await getJson(["stats"], {}, state.signal), at: performance.now() };
      fill(live, statCards(now, before));
      // Left alone while it is the same, so that its text can be selected.
      const latest = refusalsCard(now.stats);
      if (!latest.isEqualNode(refused.firstChild)) fill(refused, [latest]);
      before = now;
    } catch (error) {
      fill(live, [
        card("No statistics", "the page keeps retrying", notice(...explainError(state, error))),
      ]);
    }
    live.removeAttribute("aria-busy");
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLISECONDS));
  }
}

/** @param {import("./state.js").PageState} state */
export function ingestView(state) {
  const live = el("div", { class: "stack", "aria-busy": "true" }, notice("Loading…"));
  const refused = el("div");
  pollStats(state, live, refused);
  return [el("h1", {}, "Ingest"), live, refused];
}
