// One profile's builds.
import { el } from "./dom.js";
import { card, lazyCards, table } from "./panels.js";
import { linkTo } from "./state.js";
import { profileTitle } from "./selection.js";
import { axis, historyColumns, scaleFor, timeline } from "./timeline.js";
import { counted, duration } from "./units.js";

/** @param {import("./state.js").PageState} state */
async function list(state) {
  const builds = await state.builds(true);
  const scale = scaleFor(builds, 72);
  /** @param {string} build */
  const link = (build) => {
    const href = linkTo({ view: "profile", profile: state.profile, build });
    return el("a", { class: "label", href, title: build }, build);
  };
  /** @param {{name: string}[]} workloads */
  const names = (workloads) => {
    const title = workloads.map(({ name }) => name).join(", ");
    return el("span", { class: "label", title }, title);
  };
  const chart = el("div", { class: "chart" }, timeline(builds, scale), axis(scale));
  const rows = table(builds, [
    ["Build", "", ({ name }) => link(name)],
    ["Kind", "", ({ kind, flags }) => [kind ?? "–", ...flags].join(", ")],
    ["Workloads", "", ({ workloads }) => names(workloads)],
    ...historyColumns(scale),
  ]);
  return [
    card("Samples over time", `all builds; each bar is ${duration(scale.step / 1000)}`, chart),
    card(counted(builds.length, "build"), "the newest first", rows),
  ];
}

/** @param {import("./state.js").PageState} state */
export const buildsView = (state) => [profileTitle(state), lazyCards(state, () => list(state))];
