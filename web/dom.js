// Builds elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children.flat());
}

/**
 * Replaces the children.
 * @template {Element} Parent @param {Parent} parent @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) {
    if (child) parent.append(child);
  }
  return parent;
}

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const element = el("button", { type: "button" }, label);
  element.addEventListener("click", action);
  return element;
}

/** @param {Child[]} children @param {() => void} action */
export function form(children, action) {
  const element = el("form", {}, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
  return element;
}

/** @param {string} label @param {HTMLElement} control */
export const labelled = (label, control) => el("label", {}, label, control);
