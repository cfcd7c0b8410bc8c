// Where the reader is: the view, the selection and the zoom, all kept in the URL's fragment.
import { ask, encode } from "./api.js";

/** @typedef {import("./api.js").Parameters} Parameters */

const SELECTION = ["build", "workload", "method", "since", "until", "half_life"];

export const fragment = () => new URLSearchParams(location.hash.slice(1));

/** @param {Parameters} parameters */
export const linkTo = (parameters) => `#${encode(parameters)}`;

export class Place {
  /** @param {AbortSignal} signal tells when the reader has left */
  constructor(signal) {
    this.signal = signal;
    this.given = fragment();
    this.view = this.given.get("view") ?? "profiles";
    this.profile = this.given.get("profile") ?? "";
    this.selection = Object.fromEntries(SELECTION.map((name) => [name, this.given.getAll(name)]));
  }

  /**
   * To a view of the same selection.
   * @param {string} view @param {Parameters} changes
   */
  link(view, changes = {}) {
    return linkTo({ view, profile: this.profile, ...this.selection, ...changes });
  }

  /**
   * A question about the selection.
   * @param {string} route @param {Parameters} parameters
   */
  ask(route, parameters = {}, signal = this.signal) {
    return ask(["profiles", this.profile, route], { ...this.selection, ...parameters }, signal);
  }

  /** @returns {Promise<import("./replies.js").Build[]>} the newest first */
  async builds(withWindows = false) {
    const windows = withWindows ? 1 : null;
    /** @type {{builds: import("./replies.js").Build[]}} */
    const { builds } = await ask(["profiles", this.profile], { windows }, this.signal);
    return builds.sort(
      (a, b) => b.since.localeCompare(a.since) || b.last_push.localeCompare(a.last_push),
    );
  }
}
