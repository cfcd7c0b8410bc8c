// All profiles.
import { ask } from "./api.js";
import { el } from "./dom.js";
import { card, later, notice, table } from "./panels.js";
import { linkTo } from "./place.js";
import { extentColumns, scaleFor, span } from "./timeline.js";
import { counted } from "./units.js";

/** @param {import("./place.js").Place} place */
async function list(place) {
  /** @type {{profiles: import("./replies.js").Extent[]}} */
  const { profiles } = await ask(["profiles"], { windows: 1 }, place.signal);
  if (!profiles.length) {
    const command = el("code", {}, "profhub push PROFILE FILE");
    const hint = "a token for some profiles sees only those";
    return [
      card("No profiles yet", hint, notice("Add one with ", command, ", and reload this page.")),
    ];
  }
  const scale = scaleFor(profiles, 72);
  /** @param {string} profile */
  const link = (profile) =>
    el(
      "a",
      { class: "label", href: linkTo({ view: "profile", profile }), title: profile },
      profile,
    );
  const rows = table(profiles, [
    ["Profile", "", ({ name }) => link(name)],
    ...extentColumns(scale),
  ]);
  return [card(counted(profiles.length, "profile"), span(scale), rows)];
}

/** @param {import("./place.js").Place} place */
export const profilesView = (place) => [el("h1", {}, "Profiles"), later(place, () => list(place))];
