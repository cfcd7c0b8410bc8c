// The view, the selection and the zoom, which are all kept in the URL after its "#".
import { getJson, encode } from "./api.js";

/** @typedef {import("./api.js").Parameters} Parameters */

const SELECTION = ["build", "workload", "method", "since", "until", "half_life"];

export const urlParameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {Parameters} parameters */
export const linkTo = (parameters) => `#${encode(parameters)}`;

export class PageState {
  /** @param {AbortSignal} signal aborts when the user leaves this view */
  constructor(signal) {
    this.signal = signal;
    this.parameters = urlParameters();
    this.view = this.parameters.get("view") ?? "profiles";
    this.profile = this.parameters.get("profile") ?? "";
    this.selection = Object.fromEntries(
      SELECTION.map((name) => [name, this.parameters.getAll(name)]),
    );
  }

  /**
   * A link to a view of the same selection.
   * @param {string} view @param {Parameters} changes
   */
  link(view, changes = {}) {
    return linkTo({ view, profile: this.profile, ...this.selection, ...changes });
  }

  /**
   * Gets one of the profile's routes, such as "hot", for this selection.
   * @param {string} route @param {Parameters} parameters
   */
  query(route, parameters = {}, signal = this.signal) {
    return getJson(["profiles", this.profile, route], { ...this.selection, ...parameters }, signal);
  }

  /** @returns {Promise<import("./replies.js").Build[]>} the newest first */
  async builds(withWindows = false) {
    const windows = withWindows ? 1 : null;
    /** @type {{builds: import("./replies.js").Build[]}} */
    const { builds } = await getJson(["profiles", this.profile], { windows }, this.signal);
    return builds.sort(
      (a, b) => b.since.localeCompare(a.since) || b.last_push.localeCompare(a.last_push),
    );
  }
}
