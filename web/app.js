// Shows the view that the URL names.
import { Refusal, forgetToken, hasToken, openSession } from "./api.js";
import { fill } from "./dom.js";
import { Place, fragment } from "./place.js";
import { buildsView } from "./view_builds.js";
import { compareView } from "./view_compare.js";
import { functionView } from "./view_function.js";
import { ingestView } from "./view_ingest.js";
import { profileView } from "./view_profile.js";
import { profilesView } from "./view_profiles.js";
import { tokenView } from "./view_token.js";

const VIEWS_OF_A_PROFILE = new Map([
  ["profile", profileView],
  ["builds", buildsView],
  ["function", functionView],
  ["compare", compareView],
]);

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let visit = new AbortController();
/** @type {string | null} */
let shownWithoutZoom = null;

function leave() {
  visit.abort();
  visit = new AbortController();
  shownWithoutZoom = null;
}

/** @param {string} problem */
function askForToken(problem) {
  leave();
  forgetToken();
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
  const withoutZoom = fragment();
  withoutZoom.delete("under");
  if (withoutZoom.toString() === shownWithoutZoom) return void dispatchEvent(new Event("zoom"));
  leave();
  shownWithoutZoom = withoutZoom.toString();

  const place = new Place(visit.signal);
  const isIngest = place.view === "ingest";
  const ofProfile = place.profile ? VIEWS_OF_A_PROFILE.get(place.view) : undefined;
  replaceView((ofProfile ?? (isIngest ? ingestView : profilesView))(place));
  document.querySelector("header [aria-current]")?.removeAttribute("aria-current");
  document
    .getElementById(isIngest ? "to-ingest" : "to-profiles")
    ?.setAttribute("aria-current", "page");
  document.title = [place.given.get("function"), place.profile, place.view, "profhub"]
    .filter(Boolean)
    .join(" · ");
}

async function arrive() {
  const once = fragment().get("once");
  if (once) {
    history.replaceState(null, "", "#");
    try {
      await openSession(once);
      leave();
    } catch (error) {
      if (!hasToken()) return askForToken(error instanceof Refusal ? error.message : String(error));
    }
  }
  show();
}

addEventListener("hashchange", arrive);
addEventListener("unauthorized", (event) => askForToken(/** @type {CustomEvent} */ (event).detail));
arrive();
