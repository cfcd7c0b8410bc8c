// The flame graph. A zoom asks the daemon again, since narrow frames come merged.
import { Refusal } from "./api.js";
import { el, fill } from "./dom.js";
import { fitted } from "./names.js";
import { card, loadInto, notice } from "./panels.js";
import { fragment } from "./place.js";
import { count, counted, percent, sentence, share } from "./units.js";

/** @typedef {import("./place.js").Place} Place @typedef {import("./replies.js").Flame} Flame */

/**
 * @typedef {object} Box
 * @property {import("./replies.js").Frame} frame
 * @property {string} label
 * @property {boolean} isAbove the zoomed frame, whose samples it is given in place of its own
 * @property {HTMLElement} element
 * @property {Box | undefined} parent
 * @property {Box[]} children
 */

const ROW_HEIGHT = 20;
const LETTER_WIDTH = 7;
const FEWEST_LETTERS = 4;
const KEYS = "Click or Enter zooms · arrow keys move · O opens the function · Escape zooms out";

/** @param {Box | undefined} box */
function pathTo(box) {
  const names = [];
  for (; box?.parent; box = box.parent) names.push(box.frame.name ?? "");
  return names.reverse();
}

/**
 * The same function has the same shade everywhere.
 * @param {string} name
 */
const shadeOf = (name) =>
  [...name].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 13, 0);

/**
 * In preorder, after a root for the whole selection.
 * @param {Flame} flame @param {number} zoomDepth @param {number} pixels of width
 */
function layOut({ frames, total_samples }, zoomDepth, pixels) {
  const whole = { depth: -1, start: 0, samples: total_samples, self: 0, inlined: false, merged: 0 };
  const all = [{ ...whole, name: null, demangled: "all" }, ...frames];
  const zoomed = all[zoomDepth];
  /** @type {Box[]} */
  const latestInRow = [];
  return all.map((frame) => {
    const row = frame.depth + 1;
    const label = frame.demangled ?? frame.name ?? counted(frame.merged, "narrow frame");
    const isAbove = row < zoomDepth;
    const width = isAbove ? 1 : share(frame.samples, zoomed.samples);
    const offset = isAbove ? 0 : Number(BigInt(frame.start) - BigInt(zoomed.start));
    const kind = !row ? "root" : frame.merged ? "merged" : frame.inlined ? "inlined" : "called";
    const letters = (width * pixels) / LETTER_WIDTH;
    const element = el(
      "button",
      { class: `frame ${kind}${isAbove ? " above" : ""}`, tabindex: "-1", title: label },
      letters >= FEWEST_LETTERS && fitted(label, letters),
    );
    element.classList.toggle("thin", letters < 0.4);
    element.style.left = `${100 * share(offset, zoomed.samples)}%`;
    element.style.width = `${100 * width}%`;
    element.style.top = `${row * ROW_HEIGHT}px`;
    element.style.setProperty("--shade", String(shadeOf(frame.name ?? "")));
    /** @type {Box} */
    const box = { frame, label, isAbove, element, parent: latestInRow[row - 1], children: [] };
    box.parent?.children.push(box);
    latestInRow[row] = box;
    return box;
  });
}

/** @param {Place} place @param {Box} box @param {Flame} flame */
function describe(place, { frame, label, isAbove }, flame) {
  const href = place.link("function", { function: frame.name });
  const isPart = isAbove && frame.depth >= 0;
  const facts = [
    `${counted(frame.samples, "sample")}${isPart ? " on this path" : ""}`,
    `${percent(share(frame.samples, flame.total_samples))} of all`,
    frame.name && !isPart && `${count(frame.self)} its own`,
    frame.inlined && "inlined",
    frame.merged && "zoom into their caller to see them",
    frame.depth < 0 && KEYS,
  ];
  return [
    el(
      frame.name ? "a" : "span",
      { class: "name line", title: label, ...(frame.name && { href }) },
      label,
    ),
    el("span", { class: "line faint" }, facts.filter(Boolean).join(" · ")),
  ];
}

/** @param {Box[]} boxes @param {Box} from @param {string} key */
function neighbour(boxes, from, key) {
  const row = boxes.filter((box) => box.frame.depth === from.frame.depth);
  const at = row.indexOf(from);
  return {
    ArrowUp: from.parent,
    ArrowDown: from.children[0],
    ArrowLeft: row[at - 1],
    ArrowRight: row[at + 1],
  }[key];
}

/**
 * Marks the frames that hold the text, and returns their samples, each counted once.
 * @param {Box[]} boxes @param {string} text
 */
function highlight(boxes, text) {
  const wanted = text.trim().toLowerCase();
  let samples = 0;
  let coveredBelow = Infinity;
  for (const { frame, label, element } of boxes) {
    const matches = !!wanted && !!frame.name && label.toLowerCase().includes(wanted);
    element.classList.toggle("match", matches);
    if (frame.depth <= coveredBelow) {
      samples += matches ? Number(frame.samples) : 0;
      coveredBelow = matches ? frame.depth : Infinity;
    }
  }
  return samples;
}

/** @param {Place} place @param {Flame} flame @param {Box[]} boxes @param {Box} zoomed */
function picture(place, flame, boxes, zoomed) {
  const details = el("div", { class: "flame-details" }, describe(place, zoomed, flame));
  const canvas = el("div", { class: "flame", role: "group", "aria-label": KEYS });
  const rows = boxes.reduce((most, box) => Math.max(most, box.frame.depth + 2), 0);
  canvas.style.height = `${rows * ROW_HEIGHT}px`;
  let current = zoomed;
  current.element.tabIndex = 0;
  /** @param {Box} box */
  const zoom = (box) => (location.hash = place.link("profile", { under: pathTo(box) }));

  for (const box of boxes) {
    const show = () => fill(details, describe(place, box, flame));
    box.element.addEventListener("mouseenter", show);
    box.element.addEventListener("focus", () => {
      current.element.tabIndex = -1;
      current = box;
      current.element.tabIndex = 0;
      show();
    });
    box.element.addEventListener("click", () => zoom((box.frame.merged && box.parent) || box));
    canvas.append(box.element);
  }
  canvas.addEventListener("mouseleave", () => fill(details, describe(place, current, flame)));
  canvas.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key.startsWith("Arrow")) neighbour(boxes, current, event.key)?.element.focus();
    else if (event.key === "Escape") zoom(boxes[0]);
    else if (event.key.toLowerCase() === "o" && current.frame.name) {
      location.hash = place.link("function", { function: current.frame.name });
    } else return;
    event.preventDefault();
  });
  return [el("div", { class: "flame-port", tabindex: "-1" }, canvas), details];
}

/**
 * A kept link may name a path that the selection no longer has.
 * @param {Place} place @param {unknown} error
 */
function explainZoom(place, error) {
  if (!(error instanceof Refusal && ["unknown_function", "too_long"].includes(error.code)))
    throw error;
  const problem = el("p", { class: "problem", role: "alert" }, sentence(error.message));
  return [notice(problem, el("a", { href: place.link("profile") }, "Zoom out"))];
}

/**
 * Follows `under` in the URL by itself, so that a zoom leaves the rest alone.
 * @param {Place} place
 */
export function flameCard(place) {
  const hint = "Highlight frames";
  const search = el("input", { type: "search", placeholder: hint, "aria-label": hint });
  const found = el("span", { "aria-live": "polite" });
  const body = el("div");
  let loading = new AbortController();
  let markMatches = () => {};

  /** @param {Flame} flame @param {number} zoomDepth */
  function show(flame, zoomDepth) {
    if (!flame.frames.length) return [notice("Every count here is 0. Choose another build above.")];
    const boxes = layOut(flame, zoomDepth, 0.95 * body.clientWidth);
    const zoomed = boxes[zoomDepth];
    markMatches = () => {
      const part = percent(share(highlight(boxes, search.value), zoomed.frame.samples));
      found.textContent = search.value && `${part}${zoomDepth ? " of this zoom" : ""} match`;
    };
    markMatches();
    return picture(place, flame, boxes, zoomed);
  }

  async function draw() {
    loading.abort();
    const { signal } = (loading = new AbortController());
    const under = fragment().getAll("under");
    const hadFocus = body.contains(document.activeElement);
    const load = () =>
      place.ask("flame", { under }, signal).then(
        (flame) => show(flame, under.length),
        (error) => explainZoom(place, error),
      );
    await loadInto(place, body, load, signal);
    const zoomed = body.querySelector('.frame[tabindex="0"], a');
    if (signal.aborted || !(zoomed instanceof HTMLElement)) return;
    zoomed.closest(".flame-port")?.scrollTo(0, zoomed.offsetTop - 5 * ROW_HEIGHT);
    if (hadFocus) zoomed.focus({ preventScroll: true });
  }

  search.addEventListener("input", () => markMatches());
  addEventListener("zoom", draw, { signal: place.signal });
  place.signal.addEventListener("abort", () => loading.abort());
  draw();
  const keys = ["called", "inlined", "merged"].map((kind) =>
    el("span", { class: `key ${kind}` }, kind),
  );
  const section = card("Flame graph", "callers above, as wide as their samples", body);
  section.firstElementChild?.append(el("div", { class: "flame-tools" }, keys, found, search));
  return section;
}
