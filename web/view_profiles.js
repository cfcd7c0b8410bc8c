// All profiles.
import { getJson } from "./api.js";
import { el } from "./dom.js";
import { card, lazyCards, notice, table } from "./panels.js";
import { linkTo } from "./state.js";
import { historyColumns, scaleFor, span } from "./timeline.js";
import { counted } from "./units.js";

/** @param {import("./state.js").PageState} state */
async function list(state) {
  /** @type {{profiles: import("./replies.js").History[]}} */
  const { profiles } = await getJson(["profiles"], { windows: 1 }, state.signal);
  if (!profiles.length) {
    const command = el("code", {}, "profhub push PROFILE FILE");
    const hint = "a token that is limited to some profiles lists only those profiles";
    return [
      card(
        "No profiles yet",
        hint,
        notice("Push a profile with ", command, ", and reload this page."),
      ),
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
    ...historyColumns(scale),
  ]);
  return [card(counted(profiles.length, "profile"), span(scale), rows)];
}

/** @param {import("./state.js").PageState} state */
export const profilesView = (state) => [
  el("h1", {}, "Profiles"),
  lazyCards(state, () => list(state)),
];
