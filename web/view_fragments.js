// The files that were pushed to a profile, and who sent them.
import { getJson } from "./api.js";
import { el } from "./dom.js";
import { FIRST_ROWS, card, lazyCards, notice, ranking, table, tags } from "./panels.js";
import { profileTitle } from "./selection.js";
import { count, counted, minute } from "./units.js";

/**
 * @typedef {import("./state.js").PageState} PageState
 * @typedef {import("./replies.js").Fragments} Fragments
 */

/** The most that the daemon lists. */
const MAX_ROWS = 10000;

/** @param {PageState} state @param {Fragments} reply @param {string | null} largest */
function fragmentRows(state, reply, largest) {
  /** @param {string} sender */
  const senderLink = (sender) =>
    el("a", { href: state.link("fragments", { sender, largest }) }, sender);
  const rows = table(reply.fragments, [
    [
      "Sender and file",
      "half",
      ({ sender, name, id }) => [
        el("p", {}, sender ? senderLink(sender) : "(no sender)", name && ` ${name}`),
        el("code", { class: "faint" }, id),
      ],
    ],
    [
      "Collected (UTC)",
      "half",
      ({ time, build, workload, method, weight }) => [
        el("p", {}, minute(time), " ", tags({ [`weight ${weight}`]: weight !== null })),
        el("p", { class: "faint" }, `build ${build} · workload ${workload} · method ${method}`),
      ],
    ],
    ["Samples", "number", ({ samples }) => count(samples)],
  ]);
  return { rows, total: Math.min(reply.total, MAX_ROWS) };
}

/** @param {PageState} state */
async function list(state) {
  const sender = state.parameters.get("sender");
  const largest = state.parameters.get("largest");
  const path = ["profiles", state.profile, "fragments"];
  /** @param {number} top @returns {Promise<Fragments>} */
  const query = (top) =>
    getJson(path, { sender, largest, top: Math.min(top, MAX_ROWS) }, state.signal);
  const first = await query(FIRST_ROWS);
  const otherOrder = state.link("fragments", { sender, largest: largest ? null : 1 });
  const links = el(
    "p",
    { class: "links" },
    el("a", { href: otherOrder }, `Show the ${largest ? "latest" : "largest"} first`),
    sender && el("a", { href: state.link("fragments", { largest }) }, "Show all senders"),
  );
  /** @param {Fragments} reply */
  const draw = (reply) => fragmentRows(state, reply, largest);
  const from = sender ? `from ${sender}` : "from all senders";
  const order = `the ${largest ? "largest" : "latest"} first`;
  const retract = el("code", {}, `profhub retract ${state.profile} --fragment ID`);
  const unlisted = `${counted(first.unlisted, "fragment")} from an older store cannot be listed.`;
  return [
    links,
    card(
      "Fragments",
      `${count(first.total)} in all builds, ${from}, ${order}`,
      ranking(state, first, query, draw, "No fragment is listed."),
      notice("To take a fragment back, run ", retract, ". ", first.unlisted > 0 && unlisted),
    ),
  ];
}

/** @param {PageState} state */
export const fragmentsView = (state) => [profileTitle(state), lazyCards(state, () => list(state))];
