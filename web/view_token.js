// Asking for a token.
import { keepToken } from "./api.js";
import { el, form, labelled } from "./dom.js";
import { sentence } from "./units.js";

/** @param {string} problem with the last one, or empty @param {() => void} proceed */
export function tokenView(problem, proceed) {
  const token = el("input", {
    id: "token",
    type: "password",
    autocomplete: "off",
    required: "",
    pattern: "\\s*[!-~]+\\s*",
    title: "One word of printable ASCII",
  });
  const controls = [labelled("Token", token), el("button", { class: "primary" }, "Continue")];
  return [
    el(
      "section",
      { class: "login stack" },
      el("h1", {}, "Enter a token"),
      problem && el("p", { class: "problem", role: "alert" }, sentence(problem)),
      el(
        "p",
        {},
        "It needs the query right, and is kept until this tab is closed. Whoever runs the " +
          "daemon has it, in a file under ",
        el("code", {}, "tcp.tokens"),
        ".",
      ),
      form(controls, () => {
        keepToken(token.value.trim());
        proceed();
      }),
      el(
        "p",
        { class: "faint" },
        "With ",
        el("code", {}, "profhub web"),
        " you need none: open the last link that it printed.",
      ),
    ),
  ];
}
