// Shortens the names that are shown together, so that no two of them come to read alike.

/**
 * A name is a list of pieces: text that is shown, and parts that are shown as "…".
 * @typedef {string | {open: string, hidden: string, close: string}} Piece
 */

const LONGEST_PLAIN_NAME = 48;
const LONGEST_PLAIN_BRACKETS = 8;
const NEAREST_CALLERS = 2;
const TOKENS = /operator(?:<=>|<<=?|>>=?|->\*?|[<>]=?|\(\))|\(anonymous namespace\)|->|\w+|[^]/g;

/**
 * Hides what is in the outermost brackets. The type in Rust's `<Type as Trait>::f` and in Go's
 * `pkg.(*Type).f` is not an argument, and stays.
 * @param {string} text @returns {Piece[]}
 */
function hideBrackets(text) {
  /** @type {Piece[]} */
  const pieces = [];
  let [depth, open, hidden, before] = [0, "", "", ""];
  for (const [token] of text.matchAll(TOKENS)) {
    const opens = token === "<" || token === "(";
    if (depth) {
      depth += Number(opens) - Number(token === ">" || token === ")");
      if (depth) hidden += token;
      else if (hidden.length <= LONGEST_PLAIN_BRACKETS) pieces.push(open + hidden + token);
      else pieces.push({ open, hidden, close: token });
    } else if (opens && !["", ".", "<"].includes(before)) [depth, open, hidden] = [1, token, ""];
    else pieces.push(token);
    before = token;
  }
  return depth ? [text] : pieces;
}

/** @param {string} name @returns {Piece[]} */
function piecesOf(name) {
  if (name.length <= LONGEST_PLAIN_NAME) return [name];
  const [, folders, rest] = /^([\w.~/-]{4,})\/(.+)$/.exec(name) ?? [];
  if (!folders) return hideBrackets(name);
  return [{ open: "", hidden: folders, close: "/" }, ...hideBrackets(rest)];
}

/** @param {Piece[]} pieces */
const hiddenIn = (pieces) => pieces.flatMap((piece) => (typeof piece === "string" ? [] : piece));

/** @param {Piece[]} pieces */
const spell = (pieces) =>
  pieces
    .map((piece) => (typeof piece === "string" ? piece : `${piece.open}…${piece.close}`))
    .join("");

/**
 * @template Item
 * @param {Item[]} items @param {(item: Item) => string | undefined} keyOf
 * @returns {Item[][]} the items with the same key
 */
export function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return [...groups.values()];
}

/**
 * Shows the first hidden part in which these names differ. False if there is none.
 * @param {Piece[][]} alike
 */
function showDifference(alike) {
  const parts = alike.map(hiddenIn);
  const at = parts[0].findIndex(({ hidden }, i) => parts.some((its) => its[i]?.hidden !== hidden));
  alike.forEach((pieces, i) => {
    const part = parts[i][at];
    if (part)
      pieces.splice(pieces.indexOf(part), 1, part.open, ...hideBrackets(part.hidden), part.close);
  });
  return at >= 0;
}

/**
 * As in `std::map<…>::find(…)`.
 * @param {string[]} names @returns {Map<string, string>} the short form of each
 */
export function shortenTogether(names) {
  const pieces = new Map(names.map((name) => [name, piecesOf(name)]));
  for (let changed = true; changed; )
    changed = groupsOf([...pieces.values()], spell).map(showDifference).includes(true);
  return new Map([...pieces].map(([name, its]) => [name, spell(its)]));
}

/**
 * Keeps a chain's nearest callers, and those at which it parts from another chain.
 * @param {string[]} chain a function, and then its callers
 * @param {string[][]} others all chains that are shown
 * @returns {string[]} the callers, with "…" for each run that is left out
 */
export function tellingCallers(chain, others) {
  const forks = new Set(others.map((other) => chain.findIndex((frame, i) => frame !== other[i])));
  const kept = chain.map((frame, i) => (i <= NEAREST_CALLERS || forks.has(i) ? frame : "…"));
  return kept.filter((frame, i) => i > 0 && (frame !== "…" || kept[i - 1] !== "…"));
}
