// The form that asks for a token.
import { storeToken } from "./api.js";
import { el, form, labelled } from "./dom.js";
import { sentence } from "./units.js";

/**
 * @param {string} problem what was wrong with the last token, or empty
 * @param {() => void} proceed
 */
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
        "The token needs the query right, and is kept until you sign out or close this tab. " +
          "The daemon's operator can find it in one of the files named by the setting ",
        el("code", {}, "tcp.tokens"),
        ".",
      ),
      form(controls, () => {
        storeToken(token.value.trim());
        proceed();
      }),
      el(
        "p",
        { class: "faint" },
        "If you started ",
        el("code", {}, "profhub web"),
        ", you need no token: open the last link that the command printed.",
      ),
    ),
  ];
}
