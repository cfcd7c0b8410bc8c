// One profile's builds.
import { el } from "./dom.js";
import { card, later, table } from "./panels.js";
import { linkTo } from "./place.js";
import { profileTitle } from "./selection.js";
import { axis, extentColumns, scaleFor, timeline } from "./timeline.js";
import { counted, duration } from "./units.js";

/** @param {import("./place.js").Place} place */
async function list(place) {
  const builds = await place.builds(true);
  const scale = scaleFor(builds, 72);
  /** @param {string} build */
  const link = (build) => {
    const href = linkTo({ view: "profile", profile: place.profile, build });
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
    ...extentColumns(scale),
  ]);
  return [
    card("Samples over time", `all builds, ${duration(scale.step / 1000)} to a bar`, chart),
    card(counted(builds.length, "build"), "the newest first", rows),
  ];
}

/** @param {import("./place.js").Place} place */
export const buildsView = (place) => [profileTitle(place), later(place, () => list(place))];
