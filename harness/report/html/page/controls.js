// Controls and regions that are bound to the page's state.
import { html } from "./dom.js";
import { follow, go, state } from "./state.js";

/**
 * An element that is filled anew when one of the keys changes.
 * @param {string[]} keys
 * @param {() => import("./dom.js").Child[]} render
 * @param {import("./dom.js").Attributes} attributes
 */
export function region(keys, render, attributes = {}) {
  const element = html("div", { tabindex: -1, ...attributes });
  return follow(element, keys, () => {
    const hadFocus = element.contains(document.activeElement);
    element.replaceChildren(...render().flatMap((child) => child || []));
    if (hadFocus) element.focus({ preventScroll: true });
  });
}

/** @param {string} name */
function tabId(name) {
  return name.split(" ")[0].toLowerCase();
}

/**
 * Views of which one is shown: at first, the first.
 * @param {Record<string, () => import("./dom.js").Child[]>} views
 * @param {string[]} keys The others that they are made from.
 */
export function tabs(views, keys = []) {
  const names = Object.keys(views);
  const current = () =>
    Math.max(
      names.findIndex((name) => tabId(name) === state("tab")),
      0,
    );
  const choose = (/** @type {number} */ index) => go({ tab: index ? tabId(names[index]) : "" });
  const buttons = names.map((name, index) =>
    html(
      "button",
      {
        role: "tab",
        title: `Key: ${index + 1}`,
        click: () => choose(index),
        keydown: (event) => {
          if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
          choose((index + (event.key === "ArrowLeft" ? names.length - 1 : 1)) % names.length);
          buttons[current()].focus();
        },
      },
      name,
    ),
  );
  const list = follow(html("div", { role: "tablist" }, ...buttons), ["tab"], () =>
    buttons.forEach((button, index) => {
      button.setAttribute("aria-selected", `${index === current()}`);
      button.tabIndex = index === current() ? 0 : -1;
    }),
  );
  return {
    list,
    panel: region(["tab", ...keys], () => views[names[current()]](), { role: "tabpanel" }),
  };
}

/** @param {string} key @param {boolean} isUsual */
export function isOn(key, isUsual) {
  return state(key) ? state(key) === "1" : isUsual;
}

/** @param {string} label @param {string} key @param {boolean} isUsual */
export function checkbox(label, key, isUsual) {
  const box = html("input", {
    type: "checkbox",
    autocomplete: "off",
    change: () => go({ [key]: box.checked === isUsual ? "" : `${Number(box.checked)}` }),
  });
  follow(box, [key], () => {
    box.checked = isOn(key, isUsual);
  });
  return html("label", {}, box, ` ${label}`);
}

/** @param {string} label */
export function searchBox(label) {
  const box = html("input", {
    type: "search",
    placeholder: `${label}  /`,
    "aria-label": label,
    spellcheck: false,
    autocomplete: "off",
    input: () => go({ search: box.value }, !state("search")),
  });
  return follow(box, ["search"], () => {
    if (box.value !== state("search")) box.value = state("search");
  });
}
