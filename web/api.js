// Asking the daemon. The token is kept for this tab and this origin only, and is never a cookie.

const TOKEN_KEY = "profhub-token";
const URI_TOO_LONG = 414;

/** @typedef {Record<string, string | string[] | number | null>} Parameters */

export class Refusal extends Error {
  /** @param {string} code @param {string} message @param {string[]} nearest */
  constructor(code, message, nearest = []) {
    super(message);
    this.code = code;
    this.nearest = nearest;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

/** @param {string} problem with this one, or empty */
export const wantAnotherToken = (problem) =>
  dispatchEvent(new CustomEvent("unauthorized", { detail: problem }));

export const forgetToken = () => sessionStorage.removeItem(TOKEN_KEY);

/**
 * JSON.parse() would round integers above 2^53, so long ones become strings.
 * @param {string} text
 */
function parseExactly(text) {
  const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;
  return JSON.parse(
    text.replace(stringOrNumber, (found) => (/^\d{16,}$/.test(found) ? `"${found}"` : found)),
  );
}

/**
 * Leaves out what is null or empty.
 * @param {Parameters} parameters
 */
export function encode(parameters) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) {
      if (value !== null && value !== "") query.append(name, String(value));
    }
  }
  return query.toString();
}

/**
 * URLs are relative, so that a proxy can put the page in a folder.
 * @param {string} url @param {string | null} token @param {RequestInit} options
 */
async function send(url, token, options) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(url, { ...options, headers, cache: "no-store" }).catch(() => {
    throw new Refusal("unreachable", "no reply came");
  });
  if (response.ok) return response;
  if (response.status === URI_TOO_LONG)
    throw new Refusal("too_long", "the names on this path are too long for a URL");
  const { error } = await response.json().catch(() => ({}));
  throw error
    ? new Refusal(error.code, error.message, error.nearest)
    : new Refusal("unreachable", `the reply was HTTP status ${response.status}`);
}

/**
 * Trades the token in a link from `profhub web` for the session's.
 * @param {string} once
 */
export async function openSession(once) {
  const response = await send("session", once, { method: "POST" });
  keepToken((await response.json()).token);
}

/**
 * @param {string[]} path what follows /v1/
 * @param {Parameters} parameters
 * @param {AbortSignal | null} signal
 */
export async function get(path, parameters, signal) {
  const url = `v1/${path.map(encodeURIComponent).join("/")}?${encode(parameters)}`;
  try {
    return await send(url, sessionStorage.getItem(TOKEN_KEY), { signal });
  } catch (error) {
    if (error instanceof Refusal && error.code === "unauthorized") {
      wantAnotherToken(error.message);
    }
    throw error;
  }
}

/**
 * The same, for JSON.
 * @param {string[]} path @param {Parameters} parameters @param {AbortSignal} signal
 */
export async function ask(path, parameters, signal) {
  return parseExactly(await (await get(path, parameters, signal)).text());
}
