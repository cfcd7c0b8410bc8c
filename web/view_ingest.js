// The daemon's problems, statistics and recent refusals, refreshed every two seconds.
import { ApiError, getJson } from "./api.js";
import { el, fill } from "./dom.js";
import { card, explainError, statList, notice, problems, table } from "./panels.js";
import { count, duration, size } from "./units.js";
import { waitingCard } from "./waiting_card.js";

/**
 * @typedef {import("./replies.js").Stats} Stats
 * @typedef {{stats: Stats, at: number}} StatsSample
 */

const REFRESH_MILLISECONDS = 2000;
const LATE_MILLISECONDS = 2000;
const MAX_REFUSALS = 50;

/** @param {Stats} stats */
function problemsCard(stats) {
  const found = [
    stats.healthy ? "" : "the daemon cannot store pushes now. Its log and /healthz say why",
    stats.fleet_problem ?? "",
    ...(stats.warnings ?? []),
  ].filter(Boolean);
  return found.length > 0 && card("Problems", "", notice(...problems([...new Set(found)])));
}

/** @param {Stats} stats */
function fleetCard(stats) {
  if (stats.fleet_connected === undefined) return null;
  const ofRole = Object.entries({
    "Waiting to be sent": stats.outbox_deltas,
    "Waiting to be merged": stats.fleet_backlog,
    "Missing deltas": stats.fleet_missing,
    "Set aside": stats.fleet_set_aside,
  }).flatMap(([label, value]) => (value === undefined ? [] : [[label, count(value)]]));
  const values = {
    Broker: stats.fleet_connected ? "connected" : "not connected",
    Lag: stats.fleet_lag_seconds ? duration(stats.fleet_lag_seconds) : "none",
    ...Object.fromEntries(ofRole),
  };
  return card("Fleet", "", statList(values));
}

/** @param {StatsSample} now @param {StatsSample | undefined} before */
function statCards({ stats, at }, before) {
  /** @param {"fragments" | "bytes"} key @param {(rate: number) => string} show */
  const perSecond = (key, show) =>
    before && Number(before.stats[key]) <= Number(stats[key])
      ? show((1000 * (Number(stats[key]) - Number(before.stats[key]))) / (at - before.at))
      : "–";
  /** @param {{p50: number, p99: number}} latency */
  const both = ({ p50, p99 }) => (p99 ? `${duration(p50 / 1e6)} / ${duration(p99 / 1e6)}` : "–");
  return [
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
    fleetCard(stats),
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
function refusalsCard({ profiles, refusals: total }) {
  const refusals = profiles
    .flatMap(({ name, recent_refusals }) =>
      recent_refusals.map((refusal) => ({ ...refusal, name })),
    )
    .sort((a, b) => b.time.localeCompare(a.time))
    .slice(0, MAX_REFUSALS);
  const rows = table(refusals, [
    ["Time (UTC)", "", ({ time }) => time.split(/[TZ]/, 2).map((part) => el("p", {}, part))],
    [
      "Profile, reply and cause",
      "prose",
      ({ name, status, code, line, message }) => [
        el("p", { class: "faint" }, `${name} · ${status} ${code}`),
        line ? `line ${line}: ${message}` : message,
      ],
    ],
  ]);
  const shown = `${refusals.length} of ${count(total)}. Only each profile's last five are kept.`;
  return card(
    "Recent refusals",
    "a refused push stores nothing",
    refusals.length > 0 && rows,
    Number(total) > refusals.length && el("div", { class: "foot" }, shown),
    !Number(total) && notice("No push has been refused since the daemon started."),
  );
}

/**
 * Leaves an element alone while it is the same, so that its text can be selected.
 * @param {HTMLElement} parent @param {import("./dom.js").Child[]} children
 */
function update(parent, children) {
  const latest = fill(/** @type {HTMLElement} */ (parent.cloneNode()), children);
  if (!latest.isEqualNode(parent)) fill(parent, Array.from(latest.children));
}

/**
 * @param {import("./state.js").PageState} state
 * @param {HTMLElement[]} parts the problems, the figures and the lists
 */
async function pollStats(state, [top, live, lists]) {
  /** @type {StatsSample | undefined} */
  let before;
  /** @param {string} hint @param {import("./dom.js").Child[]} why */
  function withdraw(hint, why) {
    before = undefined;
    update(top, [card("No statistics", hint, notice(...why))]);
    fill(live, []).removeAttribute("aria-busy");
    fill(lists, []);
  }
  while (!state.signal.aborted) {
    // A late request is not repeated: each one would hold a connection to a daemon that is stuck.
    const time = new Date().toISOString().slice(11, 19);
    const silence = `The daemon has not replied since ${time} UTC.`;
    const late = setTimeout(withdraw, LATE_MILLISECONDS, "the page keeps waiting", [silence]);
    try {
      const now = { stats: await getJson(["stats"], {}, state.signal), at: performance.now() };
      update(top, [problemsCard(now.stats)]);
      fill(live, statCards(now, before)).removeAttribute("aria-busy");
      update(lists, [waitingCard(now.stats.waiting), refusalsCard(now.stats)]);
      before = now;
    } catch (error) {
      const isRefused = error instanceof ApiError && error.code === "forbidden";
      withdraw(isRefused ? "" : "the page keeps retrying", explainError(state, error));
      if (isRefused) return;
    } finally {
      clearTimeout(late);
    }
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLISECONDS));
  }
}

/** @param {import("./state.js").PageState} state */
export function ingestView(state) {
  const live = el("div", { class: "stack", "aria-busy": "true" }, notice("Loading…"));
  const parts = [el("div", { class: "stack" }), live, el("div", { class: "stack" })];
  pollStats(state, parts);
  return [el("h1", {}, "Ingest"), ...parts];
}
