// Controls and regions that are bound to the page's state.
import { html } from "./dom.js";
import { count } from "./format.js";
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
    const hadFocus = element.contains(document.activeElement),
      wasInGraph = document.activeElement instanceof HTMLCanvasElement;
    element.replaceChildren(...render().flatMap((child) => child || []));
    const graph = wasInGraph && element.querySelector("canvas");
    if (hadFocus) (graph || element).focus({ preventScroll: true });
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

/** @param {string} label @param {string} key The key "/" goes to the box of "search". */
export function searchBox(label, key = "search") {
  const box = html("input", {
    type: "search",
    name: key,
    placeholder: key === "search" ? `${label}  /` : label,
    "aria-label": label,
    spellcheck: false,
    autocomplete: "off",
    input: () => go({ [key]: box.value }, !state(key)),
  });
  return follow(box, [key], () => {
    if (box.value !== state(key)) box.value = state(key);
  });
}

/** How many items of a long list are shown. @param {string} key @param {number} fewest */
export function shownCount(key, fewest) {
  return Math.max(Math.floor(Number(state(key))) || 0, fewest);
}

/** Doubles that count. @param {string} key @param {number} fewest @param {number} all */
export function moreButton(key, fewest, all) {
  const button = html("button", {
    class: "more",
    click: () => go({ [key]: `${2 * shownCount(key, fewest)}` }, false),
  });
  return follow(button, [key], () => {
    const left = all - shownCount(key, fewest);
    button.hidden = left <= 0;
    button.textContent = `Show more (${count(left)} left)`;
  });
}

/** @param {string} label @param {string} key @param {import("./dom.js").Child} content */
export function disclosure(label, key, content) {
  const click = (/** @type {Event} */ event) => {
    event.preventDefault();
    go({ [key]: state(key) ? "" : "1" });
  };
  const element = html("details", {}, html("summary", { click }, label), content);
  return follow(element, [key], () => {
    element.open = !!state(key);
  });
}
