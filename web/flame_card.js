// The page's flame graph. A zoom fetches a new picture, in which fewer frames are merged.
import { Refusal, getSvg } from "./api.js";
import { el } from "./dom.js";
import { card, loadInto, notice } from "./panels.js";
import { fragment } from "./place.js";
import { sentence } from "./units.js";

/** @typedef {import("./place.js").Place} Place */

/**
 * A bookmark may name a path that the selection no longer has.
 * @param {Place} place @param {unknown} error
 */
function explainZoom(place, error) {
  if (!(error instanceof Refusal && ["unknown_function", "too_long"].includes(error.code)))
    throw error;
  const problem = el("p", { class: "problem", role: "alert" }, sentence(error.message));
  return [notice(problem, el("a", { href: place.link("profile") }, "Zoom out"))];
}

/**
 * The card follows `under` in the URL by itself, so that a zoom reloads nothing else.
 * @param {Place} place
 */
export function flameCard(place) {
  const graph = new FlameGraph({
    zoom: (under) => (location.hash = place.link("profile", { under })),
    functionUrl: (symbol) => place.link("function", { function: symbol }),
  });
  const body = el("div");
  let loading = new AbortController();

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const parameters = { ...place.selection, under: fragment().getAll("under"), format: "svg" };
    try {
      graph.show(await getSvg(["profiles", place.profile, "flame"], parameters, signal));
      return [graph.element];
    } catch (error) {
      return explainZoom(place, error);
    }
  }

  async function draw() {
    loading.abort();
    const { signal } = (loading = new AbortController());
    const hadFocus = body.contains(document.activeElement);
    await loadInto(place, body, () => load(signal), signal);
    if (!hadFocus || signal.aborted) return;
    if (graph.element.isConnected) graph.focus();
    else body.querySelector("a")?.focus();
  }

  addEventListener("zoom", draw, { signal: place.signal });
  place.signal.addEventListener("abort", () => loading.abort());
  draw();
  return card("Flame graph", "callers are on top, and a frame is as wide as its samples", body);
}
