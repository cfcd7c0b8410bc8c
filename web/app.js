// Shows the view that the URL names.
import { ApiError, forgetToken, hasToken, openSession } from "./api.js";
import { fill } from "./dom.js";
import { FLAME_PARAMETERS } from "./flame_card.js";
import { currentPlace, keepPlace } from "./place.js";
import { PageState, urlParameters } from "./state.js";
import { askForSession, listenToTabs, signOutEverywhere } from "./tabs.js";
import { buildsView } from "./view_builds.js";
import { compareView } from "./view_compare.js";
import { fragmentsView } from "./view_fragments.js";
import { functionView } from "./view_function.js";
import { ingestView } from "./view_ingest.js";
import { profileView } from "./view_profile.js";
import { profilesView } from "./view_profiles.js";
import { tokenView } from "./view_token.js";

const VIEWS_OF_A_PROFILE = new Map([
  ["profile", profileView],
  ["builds", buildsView],
  ["fragments", fragmentsView],
  ["function", functionView],
  ["compare", compareView],
]);

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const signOut = /** @type {HTMLElement} */ (document.getElementById("sign-out"));
let viewLifetime = new AbortController();
/** @type {{withoutZoom: string, place: import("./place.js").Place} | null} */
let shown = null;

function closeView() {
  viewLifetime.abort();
  viewLifetime = new AbortController();
  shown = null;
}

/** @param {string} problem */
function askForToken(problem) {
  closeView();
  forgetToken();
  signOut.hidden = true;
  fill(main, tokenView(problem, show));
  document.getElementById("token")?.focus();
}

/**
 * Keeps the focus on a control that the new view has too, and otherwise starts at the top.
 * @param {import("./dom.js").Child[]} children
 */
function replaceView(children) {
  const focused = document.activeElement?.id;
  fill(main, children);
  const heading = main.querySelector("h1");
  heading?.setAttribute("tabindex", "-1");
  ((focused && document.getElementById(focused)) || heading)?.focus();
}

function show() {
  if (!hasToken()) return askForToken("");
  const parameters = urlParameters();
  for (const name of FLAME_PARAMETERS) parameters.delete(name);
  parameters.sort();
  const withoutZoom = parameters.toString();
  if (withoutZoom === shown?.withoutZoom) {
    // A zoom is a history entry of its own, in the same view.
    currentPlace(shown.place);
    return void dispatchEvent(new Event("zoom"));
  }
  closeView();
  shown = { withoutZoom, place: currentPlace() };
  signOut.hidden = false;

  const state = new PageState(viewLifetime.signal, shown.place);
  const isIngest = state.view === "ingest";
  const ofProfile = state.profile ? VIEWS_OF_A_PROFILE.get(state.view) : undefined;
  replaceView((ofProfile ?? (isIngest ? ingestView : profilesView))(state));
  keepPlace(state.place, main, state.signal);
  document.querySelector("header [aria-current]")?.removeAttribute("aria-current");
  document
    .getElementById(isIngest ? "to-ingest" : "to-profiles")
    ?.setAttribute("aria-current", "page");
  document.title = [state.parameters.get("function"), state.profile, state.view, "profhub"]
    .filter(Boolean)
    .join(" · ");
}

async function onUrlChange() {
  const once = urlParameters().get("once");
  if (once) {
    history.replaceState(null, "", "#");
    try {
      await openSession(once);
      closeView();
    } catch (error) {
      if (!hasToken())
        return askForToken(error instanceof ApiError ? error.message : String(error));
    }
  }
  if (!hasToken()) askForSession();
  show();
}

signOut.addEventListener("click", () => {
  signOutEverywhere();
  show();
});
listenToTabs(show);
addEventListener("hashchange", onUrlChange);
addEventListener("refresh", () => {
  closeView();
  show();
});
addEventListener("unauthorized", (event) => askForToken(/** @type {CustomEvent} */ (event).detail));
onUrlChange();
