// Where the reader was in each view of the tab's history, for Back, Forward and Refresh.

/**
 * @typedef {object} Place
 * @property {number} scroll
 * @property {number[]} rows how many each ranking shows
 */

/** @type {Map<number, Place>} by the state of a history entry */
const places = new Map();

/**
 * The place of the current history entry.
 * @param {Place} [first] for an entry that has none yet
 */
export function currentPlace(first = { scroll: 0, rows: [] }) {
  if (history.state === null) history.replaceState(Math.random(), "");
  const place = places.get(history.state) ?? first;
  places.set(history.state, place);
  return place;
}

/**
 * Returns to the place once the view has loaded, and notes it again when the view closes.
 * @param {Place} place @param {HTMLElement} view @param {AbortSignal} closed
 */
export function keepPlace(place, view, closed) {
  let hasReturned = false;
  const changes = new MutationObserver(returnIfLoaded);
  function returnIfLoaded() {
    if (view.querySelector("[aria-busy]")) return;
    changes.disconnect();
    hasReturned = true;
    if (place.scroll) scrollTo(0, place.scroll);
  }
  scrollTo(0, 0);
  changes.observe(view, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
  returnIfLoaded();
  closed.addEventListener("abort", () => {
    changes.disconnect();
    if (hasReturned) place.scroll = scrollY;
  });
}

// The browser would scroll before the view has its height.
history.scrollRestoration = "manual";
