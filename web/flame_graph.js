// Zoom, search and keys for the picture that common/flame_svg.c draws. The page and the file from
// `profhub flame` both run this script. It is not a module, as SVG files cannot rely on modules.
"use strict";

/**
 * @typedef {object} FlameFrame
 * @property {SVGElement} element
 * @property {string} name
 * @property {string} facts the rest of its tooltip
 * @property {string[]} labels longest first
 * @property {string} symbol empty in a file, and for a merged frame
 * @property {boolean} isMerged
 * @property {number} start
 * @property {number} samples
 * @property {number} y
 * @property {FlameFrame | undefined} parent
 */

/**
 * What only the page can do. Without it, a zoom enlarges the frames that the picture already has.
 * @typedef {object} FlameHost
 * @property {(path: string[]) => void} zoom fetches the picture under a path of symbols, to show()
 * @property {(symbol: string) => string} functionUrl
 */

class FlameGraph {
  // As in common/flame_svg.c.
  static #LETTER_WIDTH = 7;
  static #MIN_LABEL_LENGTH = 4;

  /**
   * @param {string} tag
   * @param {Record<string, string>} attributes
   * @param {(Node | string)[]} children
   */
  static html(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  }

  #search = /** @type {HTMLInputElement} */ (
    FlameGraph.html("input", {
      type: "search",
      placeholder: "Search",
      "aria-label": "Search frames",
    })
  );
  #matched = FlameGraph.html("output", {});
  #reset = FlameGraph.html("button", { type: "button" }, "Reset zoom");
  #viewport = FlameGraph.html("div", {
    class: "flame-viewport",
    tabindex: "0",
    role: "application",
    "aria-label": "Frames",
  });
  #details = FlameGraph.html("div", { class: "flame-details", role: "status" });
  element = FlameGraph.html(
    "div",
    { class: "flame-graph" },
    FlameGraph.html("div", { class: "flame-tools" }, this.#matched, this.#search, this.#reset),
    this.#viewport,
    this.#details,
  );

  #host;
  #resizes = new ResizeObserver(() => this.#layOut());
  /** @type {FlameFrame[]} in preorder */
  #frames = [];
  /** @type {FlameFrame | undefined} the frame that the daemon was asked for, with `under` */
  #subtree;
  /** @type {FlameFrame | undefined} */
  #zoomed;
  /** @type {FlameFrame | undefined} where the arrow keys are */
  #selected;
  /** @type {FlameFrame | undefined} the frame under the pointer, or else the selected frame */
  #described;

  /** @param {FlameHost} [host] */
  constructor(host) {
    this.#host = host;
    this.#viewport.addEventListener("click", (event) => this.#zoomInto(this.#frameAt(event)));
    this.#viewport.addEventListener("mousemove", (event) => this.#describe(this.#frameAt(event)));
    this.#viewport.addEventListener("mouseleave", () => this.#describe(undefined));
    this.#reset.addEventListener("click", () => this.#zoom(undefined));
    this.#search.addEventListener("input", () => this.#highlight());
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.element.tabIndex = -1; // so that the keys still work after a click beside the frames
  }

  /** @param {SVGElement} picture replaces the one that is shown */
  show(picture) {
    this.#viewport.replaceChildren(picture);
    this.#frames = FlameGraph.#readFrames(picture);
    this.#subtree = this.#zoomed = this.#frames[Number(picture.dataset.pathLength) - 1];
    this.#select(this.#zoomed);
    this.#highlight();
    // The observer also calls once at the start, when the picture first has a width.
    this.#resizes.disconnect();
    this.#resizes.observe(this.#viewport);
  }

  focus() {
    this.#viewport.focus({ preventScroll: true });
  }

  /** @param {SVGElement} picture */
  static #readFrames(picture) {
    /** @type {FlameFrame[]} */
    const frames = [];
    for (const element of /** @type {NodeListOf<SVGElement>} */ (
      picture.querySelectorAll(".frame")
    )) {
      const [name, facts] = (element.querySelector("title")?.textContent ?? "").split("\n");
      const [start, samples] = (element.dataset.span ?? "").split(" ").map(Number);
      const labels = (element.dataset.labels ?? name).split("\n");
      const symbol = decodeURIComponent(element.dataset.symbol ?? "");
      const isMerged = element.classList.contains("merged");
      const y = Number(element.getAttribute("y"));
      let parent = frames.at(-1);
      while (parent && parent.y >= y) parent = parent.parent;
      frames.push({ element, name, facts, labels, symbol, isMerged, start, samples, y, parent });
    }
    return frames;
  }

  /**
   * From the top down to the frame.
   * @param {FlameFrame | undefined} frame
   */
  static #pathTo(frame) {
    const path = [];
    for (; frame; frame = frame.parent) path.push(frame);
    return path.reverse();
  }

  /**
   * Writes the first label that fits.
   * @param {FlameFrame} frame @param {number} pixels
   */
  static #label({ element, labels }, pixels) {
    const letters = Math.floor(pixels / FlameGraph.#LETTER_WIDTH) - 1;
    element.querySelector("text")?.remove();
    if (letters < FlameGraph.#MIN_LABEL_LENGTH) return;
    const text = element.appendChild(document.createElementNS(element.namespaceURI, "text"));
    text.textContent =
      labels.find((label) => label.length <= letters) ??
      `${[...labels[labels.length - 1]].slice(0, letters - 1).join("")}…`;
  }

  /** @param {Event} event */
  #frameAt({ target }) {
    const element = target instanceof Element && target.closest(".frame");
    return this.#frames.find((frame) => frame.element === element);
  }

  /** The zoomed frame, its callers and what is below it. */
  #visibleFrames() {
    const path = new Set(FlameGraph.#pathTo(this.#zoomed));
    const below = new Set([this.#zoomed]);
    for (const frame of this.#frames) if (below.has(frame.parent)) below.add(frame);
    return this.#frames.filter((frame) => path.has(frame) || below.has(frame));
  }

  #samplesAcross() {
    const topRow = this.#frames.filter((frame) => !frame.parent);
    return this.#zoomed?.samples ?? topRow.reduce((sum, frame) => sum + frame.samples, 0);
  }

  /** Stretches the zoomed frame across the picture, and fits the labels to their frames. */
  #layOut() {
    const zoomed = this.#zoomed;
    const visible = new Set(this.#visibleFrames());
    const across = this.#samplesAcross();
    const pixels = this.#viewport.clientWidth;
    for (const frame of this.#frames) {
      const { element } = frame;
      if (element.classList.toggle("hidden", !visible.has(frame))) continue;
      const isAbove = element.classList.toggle("above", !!zoomed && frame.y < zoomed.y);
      const x = isAbove ? 0 : (frame.start - (zoomed?.start ?? 0)) / across;
      const width = isAbove ? 1 : frame.samples / across;
      element.setAttribute("x", `${100 * x}%`);
      element.setAttribute("width", `${100 * width}%`);
      FlameGraph.#label(frame, width * pixels);
    }
    this.#reset.toggleAttribute("disabled", zoomed === (this.#host ? undefined : this.#subtree));
    this.#scrollToSelected();
  }

  /** @param {FlameFrame | undefined} frame or undefined, to zoom out */
  #zoom(frame) {
    this.focus();
    if (this.#host) return this.#host.zoom(FlameGraph.#pathTo(frame).map(({ symbol }) => symbol));
    this.#zoomed = frame ?? this.#subtree;
    this.#select(this.#zoomed);
    this.#layOut();
    this.#highlight();
  }

  /**
   * A merged frame has nothing below it, so it stands for its caller.
   * @param {FlameFrame} [frame]
   */
  #zoomInto(frame) {
    if (frame) this.#zoom(frame.isMerged ? frame.parent : frame);
  }

  /** @param {FlameFrame | undefined} frame */
  #select(frame) {
    this.#selected?.element.classList.remove("selected");
    this.#selected = frame;
    frame?.element.classList.add("selected");
    this.#describe(frame, true);
  }

  #scrollToSelected() {
    const { scrollTop, clientHeight } = this.#viewport;
    const y = this.#selected?.y ?? 0;
    if (y < scrollTop || y > scrollTop + 0.9 * clientHeight)
      this.#viewport.scrollTo(0, y - clientHeight / 4);
  }

  /** @param {FlameFrame | undefined} frame by default, the selected frame */
  #describe(frame = this.#selected, always = false) {
    if (frame === this.#described && !always) return;
    this.#described = frame;
    const { html } = FlameGraph;
    if (!frame) {
      const open = this.#host ? "O opens the function, " : "";
      const keys = `Arrow keys move, Enter zooms, Escape zooms out, ${open}/ searches.`;
      this.#details.replaceChildren(html("p", {}, `Click a frame to zoom. ${keys}`));
      return;
    }
    const href = frame.symbol && this.#host?.functionUrl(frame.symbol);
    const name = html(href ? "a" : "span", { class: "name", ...(href && { href }) }, frame.name);
    this.#details.replaceChildren(html("p", {}, frame.facts), name);
  }

  /** Marks the frames whose names hold the search text, and shows their share of the picture. */
  #highlight() {
    const wanted = this.#search.value.trim().toLowerCase();
    const across = this.#samplesAcross();
    const counted = new Set(); // a match below another match adds nothing to the share
    let samples = 0;
    for (const frame of this.#visibleFrames()) {
      const names = wanted && !frame.isMerged ? [frame.name, frame.labels[0]] : [];
      const matches = names.some((name) => name.toLowerCase().includes(wanted));
      frame.element.classList.toggle("match", matches);
      if (matches && !counted.has(frame.parent)) samples += Math.min(frame.samples, across);
      if (matches || counted.has(frame.parent)) counted.add(frame);
    }
    const percent = (100 * samples) / across;
    const share = `${percent < 0.05 ? "<0.1" : percent.toFixed(1)}%`;
    const found = `${share} of ${this.#zoomed ? "this zoom" : "the picture"} matches`;
    this.#matched.textContent = wanted && (samples ? found : "No frame matches");
  }

  /** @param {string} key one of the arrow keys */
  #move(key) {
    const from = this.#selected;
    const visible = this.#visibleFrames();
    const row = visible.filter((frame) => frame.y === from?.y);
    const to = !from
      ? visible[0]
      : {
          ArrowUp: from.parent,
          ArrowDown: visible.find((frame) => frame.parent === from),
          ArrowLeft: row[row.indexOf(from) - 1],
          ArrowRight: row[row.indexOf(from) + 1],
        }[key];
    this.focus();
    this.#select(to ?? from);
    this.#scrollToSelected();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target === this.#search) {
      if (key !== "Escape") return;
      this.#search.value = "";
      this.#highlight();
      this.focus();
    } else if (key.startsWith("Arrow")) this.#move(key);
    else if (key === "Enter" && target === this.#viewport) this.#zoomInto(this.#selected);
    else if (key === "Escape") this.#zoom(undefined);
    else if (key === "/") this.#search.focus();
    else if (key.toLowerCase() === "o") this.#details.querySelector("a")?.click();
    else return;
    event.preventDefault();
  }
}
