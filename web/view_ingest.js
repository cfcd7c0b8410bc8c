// How the daemon is doing, every two seconds.
import { ask } from "./api.js";
import { el, fill } from "./dom.js";
import { card, explain, figures, notice, table } from "./panels.js";
import { count, duration, size } from "./units.js";

/** @typedef {import("./replies.js").Stats} Stats @typedef {{stats: Stats, at: number}} Reading */

const PAUSE = 2000;
const MOST_REFUSALS = 50;

/** @param {Reading} now @param {Reading | undefined} before */
function figureCards({ stats, at }, before) {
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
      `every ${duration(PAUSE / 1000)}`,
      figures({
        "Fragments a second": perSecond("fragments", (rate) => rate.toFixed(1)),
        "Bytes a second": perSecond("bytes", size),
        "Pushes waiting": count(stats.queue),
        "Commit, median / p99": both(stats.commit_latency_us),
        "Query, median / p99": both(stats.query_latency_us),
      }),
    ),
    el(
      "div",
      { class: "columns" },
      card(
        "Since the start",
        `${duration(Math.max(stats.uptime_seconds, 1))} ago`,
        figures({
          Fragments: count(stats.fragments),
          Bytes: size(stats.bytes),
          Duplicates: count(stats.duplicates),
          Refusals: count(stats.refusals),
          Queries: count(stats.queries),
        }),
      ),
      card(
        "Room",
        "",
        figures({
          Memory: size(stats.memory_bytes),
          Store: size(stats.store_bytes),
          "Free on its disk": size(stats.disk_free_bytes),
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
    .slice(0, MOST_REFUSALS);
  const rows = table(refusals, [
    ["Time (UTC)", "", ({ time }) => time.replace("T", " ").replace("Z", "")],
    ["Profile", "", ({ name }) => el("span", { class: "label", title: name }, name)],
    ["Reply", "", ({ status, code }) => `${status} ${code}`],
    ["Cause", "prose", ({ line, message }) => (line ? `line ${line}: ${message}` : message)],
  ]);
  const none = notice("No push has been refused since the daemon started.");
  return card(
    "Recent refusals",
    "nothing of a refused push is stored",
    refusals.length ? rows : none,
  );
}

/** @param {import("./place.js").Place} place @param {HTMLElement} live @param {HTMLElement} refused */
async function follow(place, live, refused) {
  /** @type {Reading | undefined} */
  let before;
  while (!place.signal.aborted) {
    try {
      const now = { stats: await ask(["stats"], {}, place.signal), at: performance.now() };
      fill(live, figureCards(now, before));
      // Left alone while it is the same, so that its text can be selected.
      const latest = refusalsCard(now.stats);
      if (!latest.isEqualNode(refused.firstChild)) fill(refused, [latest]);
      before = now;
    } catch (error) {
      fill(live, [card("No figures", "this keeps trying", notice(...explain(place, error)))]);
    }
    live.removeAttribute("aria-busy");
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
  }
}

/** @param {import("./place.js").Place} place */
export function ingestView(place) {
  const live = el("div", { class: "stack", "aria-busy": "true" }, notice("Loading…"));
  const refused = el("div");
  follow(place, live, refused);
  return [el("h1", {}, "Ingest"), live, refused];
}
