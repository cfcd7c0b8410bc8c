// Zoom, search and keys for the picture that flame.c draws.
"use strict";
(() => {
  const MARGIN = 12, PADDING = 3, LETTER = 7, FEWEST_LETTERS = 4, DETAILS_HEIGHT = 80;
  const HINT = "Click a frame to zoom. Arrow keys move, Enter zooms, Escape resets, / searches.";
  const SVG = "http://www.w3.org/2000/svg", HTML = "http://www.w3.org/1999/xhtml";

  /**
   * @typedef {object} Frame
   * @property {Element} element
   * @property {Element} text
   * @property {string} name
   * @property {string} tooltip
   * @property {string} label
   * @property {number} start
   * @property {number} samples
   * @property {number} y
   * @property {Frame | undefined} parent
   */

  const picture = document.documentElement;
  const group = /** @type {HTMLElement} */ (document.getElementById("frames"));
  const total = Number(picture.getAttribute("data-total"));
  const height = Number(picture.getAttribute("height"));

  /** @param {Element} parent @param {string} space @param {string} tag @param {object} values */
  function add(parent, space, tag, values) {
    return set(parent.appendChild(document.createElementNS(space, tag)), values);
  }

  /** @param {Element} element @param {object} values */
  function set(element, values) {
    for (const [name, value] of Object.entries(values)) element.setAttribute(name, String(value));
    return element;
  }

  /** The elements are in preorder. */
  function readFrames() {
    /** @type {Frame[]} */
    const all = [];
    for (const element of group.children) {
      const tooltip = element.querySelector("title")?.textContent ?? "";
      const name = tooltip.split("\n")[0];
      const [start, samples] = (element.getAttribute("data-span") ?? "").split(" ").map(Number);
      const y = Number(element.getAttribute("y"));
      const text = element.querySelector("text") ?? add(element, SVG, "text", { x: PADDING, y: 12.5 });
      const label = element.getAttribute("data-label") ?? name;
      /** @type {Frame | undefined} */
      let parent = all[all.length - 1];
      while (parent && parent.y >= y) parent = parent.parent;
      all.push({ element, text, name, tooltip, label, start, samples, y, parent });
    }
    return all;
  }

  const frames = readFrames();
  if (!frames.length) return;
  const span = frames.reduce((sum, frame) => sum + (frame.parent ? 0 : frame.samples), 0);
  /** @type {Frame | undefined} */
  let zoomed;
  let current = frames[0];

  const top = picture.insertBefore(document.createElementNS(SVG, "foreignObject"), group);
  const tools = add(set(top, { width: "100%", height: 44 }), HTML, "div", { class: "tools" });
  const share = add(tools, HTML, "output", {});
  const search = /** @type {HTMLInputElement} */ (
    add(tools, HTML, "input", { type: "search", placeholder: "Search", "aria-label": "Search" }));
  const reset = add(tools, HTML, "button", {});
  const overlay = add(picture, SVG, "foreignObject", { width: "100%" });
  const details = add(overlay, HTML, "div", { class: "details", role: "status" });

  /** @param {Frame} frame @param {number} width */
  function labelFor({ label }, width) {
    const room = Math.floor((width - 2 * PADDING) / LETTER);
    if (room < FEWEST_LETTERS) return "";
    while (label.length > room && label.includes("::")) label = label.slice(label.indexOf("::") + 2);
    return label.length <= room ? label : [...label].slice(0, room - 1).join("") + "…";
  }

  function draw() {
    const full = Math.max(picture.clientWidth - 2 * MARGIN, 1);
    const scale = full / (zoomed?.samples ?? span);
    const above = new Set();
    for (let frame = zoomed?.parent; frame; frame = frame.parent) above.add(frame);
    const inside = new Set([zoomed]);
    for (const frame of frames) {
      if (inside.has(frame.parent)) inside.add(frame);
      const isAbove = above.has(frame);
      frame.element.classList.toggle("above", isAbove);
      if (frame.element.classList.toggle("hidden", !isAbove && !inside.has(frame))) continue;
      const width = isAbove ? full : frame.samples * scale;
      const x = isAbove ? 0 : (frame.start - (zoomed?.start ?? 0)) * scale;
      set(frame.element, { x: MARGIN + x, width });
      frame.text.textContent = labelFor(frame, width);
    }
    reset.toggleAttribute("disabled", !zoomed);
  }

  function placeDetails() {
    set(overlay, { y: scrollY, height: Math.min(innerHeight, picture.clientHeight - scrollY) });
  }

  function fitWindow() {
    set(picture, { width: "100%", height: Math.max(height + DETAILS_HEIGHT, innerHeight) });
    placeDetails();
    draw();
  }

  /** @param {Frame | undefined} frame */
  function select(frame) {
    if (!frame || frame.element.classList.contains("hidden")) return;
    current.element.classList.remove("current");
    current = frame;
    frame.element.classList.add("current");
    details.textContent = frame.tooltip;
    if (frame.y < scrollY || frame.y > scrollY + innerHeight - DETAILS_HEIGHT)
      scrollTo(0, frame.y - innerHeight / 2);
  }

  /** @param {Frame | undefined} frame */
  function zoom(frame) {
    zoomed = frame;
    draw();
    group.focus({ preventScroll: true });
  }

  /** A match below another adds nothing to the share. */
  function highlight() {
    const wanted = search.value.trim().toLowerCase();
    const covered = new Set();
    let samples = 0;
    for (const frame of frames) {
      const { classList } = frame.element;
      const matches = wanted !== "" && !classList.contains("merged") &&
        [frame.name, frame.label].some((name) => name.toLowerCase().includes(wanted));
      classList.toggle("match", matches);
      if (matches && !covered.has(frame.parent)) samples += frame.samples;
      if (matches || covered.has(frame.parent)) covered.add(frame);
    }
    const found = samples ? `${(100 * samples / total).toFixed(2)}% matched` : "No match";
    share.textContent = wanted && found;
  }

  /** @param {number} step */
  function neighbour(step) {
    const row = frames.filter((frame) => frame.y === current.y);
    return row[row.indexOf(current) + step];
  }

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: () => select(neighbour(-1)),
    ArrowRight: () => select(neighbour(1)),
    ArrowUp: () => select(current.parent),
    ArrowDown: () => select(frames.find((frame) => frame.parent === current &&
      !frame.element.classList.contains("hidden"))),
    Enter: () => zoom(current),
  };

  /** @param {Event} event */
  function frameAt({ target }) {
    const element = target instanceof Element ? target.closest("svg") : null;
    return frames.find((frame) => frame.element === element);
  }

  group.addEventListener("click", (event) => {
    select(frameAt(event));
    zoom(frameAt(event));
  });
  group.addEventListener("mousemove", (event) => {
    details.textContent = frameAt(event)?.tooltip ?? HINT;
  });
  group.addEventListener("mouseleave", () => { details.textContent = HINT; });
  group.addEventListener("focus", () => current.element.classList.add("current"));
  reset.addEventListener("click", () => zoom(undefined));
  search.addEventListener("input", highlight);
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") {
      search.value = "";
      highlight();
      zoom(undefined);
    } else if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    } else if (keys[event.key] && event.target !== search && event.target !== reset) {
      event.preventDefault();
      group.focus({ preventScroll: true });
      keys[event.key]?.();
    }
  });
  addEventListener("scroll", placeDetails);
  addEventListener("resize", fitWindow);

  set(group, { tabindex: 0, role: "application", "aria-label": "Frames" });
  reset.textContent = "Reset zoom";
  details.textContent = HINT;
  picture.removeAttribute("viewBox");
  fitWindow();
})();
