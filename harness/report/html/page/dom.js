// Elements. A string always becomes a text node, so users' text is never parsed.
import { count } from "./format.js";

/** @typedef {Node | string | null | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | ((event: any) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes A function listens to the event of that name.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} heading @param {Child[]} children */
export function card(heading, ...children) {
  return html("section", { class: "card" }, heading && html("h2", {}, heading), ...children);
}

/** @param {string} text */
export function hint(text) {
  return html("p", { class: "hint" }, text);
}

/** A text file whose first line is its heading. @param {string} text */
export function textCard(text, prefix = "") {
  const [heading, ...lines] = text.split("\n");
  const body = lines.join("\n").replace(/^\n/, "");
  return card(prefix + heading, html("pre", { tabindex: 0 }, body));
}

/**
 * Buttons of which one is pressed: at first, the first.
 * @param {string} label
 * @param {string[]} names
 * @param {(name: string) => void} choose
 */
export function choice(label, names, choose) {
  const buttons = names.map((name, index) => html("button", {
    "aria-pressed": index === 0,
    click: () => {
      buttons.forEach((button, other) => button.setAttribute("aria-pressed", `${other === index}`));
      choose(name);
    },
  }, name));
  return html("div", { class: "choice", role: "group", "aria-label": label }, ...buttons);
}

/** @param {(text: string) => void} search Given what was typed. */
export function searchBox(search, label = "Search functions") {
  const box = html("input", {
    type: "search",
    placeholder: `${label}  /`,
    "aria-label": label,
    spellcheck: false,
    input: () => search(box.value),
  });
  return box;
}

/** Whether a name holds the text, in any case. @param {string} text */
export function matcher(text) {
  const wanted = text.trim().toLowerCase();
  return wanted ? (/** @type {string} */ name) => name.toLowerCase().includes(wanted) : null;
}

/**
 * Fills `parent` with the first items, and gives a button that adds more while there are any.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {number} size
 * @param {(item: T) => Node} render
 */
export function paged(parent, items, size, render) {
  let shown = 0;
  const more = () => {
    parent.append(...items.slice(shown, shown += size).map(render));
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${count(items.length - shown)} left)`;
  };
  const button = html("button", { class: "more", click: more });
  parent.replaceChildren();
  more();
  return button;
}

/**
 * Keeps the first of each key first.
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
