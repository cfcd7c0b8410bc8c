// The page's flame graph. A zoom fetches a new picture, in which fewer frames are merged.
import { ApiError, getSvg } from "./api.js";
import { el } from "./dom.js";
import { card, loadInto, notice } from "./panels.js";
import { urlParameters } from "./state.js";
import { sentence } from "./units.js";

/** @typedef {import("./state.js").PageState} PageState */

/**
 * A bookmark may name a path that the selection no longer has.
 * @param {PageState} state @param {unknown} error
 */
function explainZoom(state, error) {
  if (!(error instanceof ApiError && ["unknown_function", "too_long"].includes(error.code)))
    throw error;
  const problem = el("p", { class: "problem", role: "alert" }, sentence(error.message));
  return [notice(problem, el("a", { href: state.link("profile") }, "Zoom out"))];
}

/**
 * The card follows `under` in the URL by itself, so that a zoom reloads nothing else.
 * @param {PageState} state
 */
export function flameCard(state) {
  const graph = new FlameGraph({
    zoom: (under) => (location.hash = state.link("profile", { under })),
    functionUrl: (symbol) => state.link("function", { function: symbol }),
  });
  const body = el("div");
  let loading = new AbortController();

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const parameters = {
      ...state.selection,
      under: urlParameters().getAll("under"),
      format: "svg",
    };
    try {
      graph.show(await getSvg(["profiles", state.profile, "flame"], parameters, signal));
      return [graph.element];
    } catch (error) {
      return explainZoom(state, error);
    }
  }

  async function draw() {
    loading.abort();
    const { signal } = (loading = new AbortController());
    const hadFocus = body.contains(document.activeElement);
    await loadInto(state, body, () => load(signal), signal);
    if (!hadFocus || signal.aborted) return;
    if (graph.element.isConnected) graph.focus();
    else body.querySelector("a")?.focus();
  }

  addEventListener("zoom", draw, { signal: state.signal });
  state.signal.addEventListener("abort", () => loading.abort());
  draw();
  return card("Flame graph", "callers are on top, and a frame is as wide as its samples", body);
}
