// The samples that no answer counts, as the daemon lacks their binary.
import { el } from "./dom.js";
import { card, table } from "./panels.js";
import { count } from "./units.js";

/** @param {import("./replies.js").Waiting[]} waiting */
export function waitingCard(waiting = []) {
  if (!waiting.length) return null;
  const rows = table(waiting, [
    [
      "Binary",
      "prose",
      ({ binary, profile, build, command }) => [
        el("p", {}, `${binary}, in build ${build} of ${profile}`),
        el("code", {}, command),
      ],
    ],
    ["Samples", "number", ({ samples }) => `~${count(samples)}`],
  ]);
  return card("Waiting for a binary", "answers leave these out until you run the command", rows);
}
