// Builds the page from its data, and looks after the theme and the keys that work anywhere.
import { comparisonPage } from "./comparison_page.js";
import { html } from "./dom.js";
import { historyPage } from "./history_page.js";
import { profilePage } from "./profile_page.js";
import { resultPage } from "./result_page.js";
import { follow, go, state } from "./state.js";

/** @param {import("./types.js").PageData} data */
function contentOf(data) {
  switch (data.kind) {
    case "profile":
      return profilePage(data);
    case "comparison":
      return comparisonPage(data);
    case "result":
      return resultPage(data);
    case "history":
      return historyPage(data);
  }
}

/** @param {string} name */
function tellFlames(name) {
  for (const canvas of document.querySelectorAll(".flame canvas"))
    canvas.dispatchEvent(new Event(name));
}

/** The theme follows the system's unless the address has one. */
function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (state("theme") ? state("theme") === "dark" : system.matches);
  const button = html("button", { click: () => go({ theme: isDark() ? "light" : "dark" }) });
  const show = () => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    button.textContent = isDark() ? "Light theme" : "Dark theme";
    tellFlames("themechange");
  };
  system.addEventListener("change", show);
  return follow(button, ["theme"], show);
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const isTyping = /** @type {Element} */ (event.target).matches("input[type=search], select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") tellFlames("escape");
  const selector =
    event.key === "/"
      ? "input[name=search]"
      : /^[1-9]$/.test(event.key) && `[role=tab]:nth-child(${event.key})`;
  const target = selector && document.querySelector(selector);
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  target.focus();
  target.click();
}

/** @type {import("./types.js").PageData} */
const pageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
document.body.append(
  html("header", { class: "bar" }, html("h1", {}, pageData.title), themeButton()),
  html("main", {}, ...contentOf(pageData)),
);
document.addEventListener("keydown", shortcut);
document.addEventListener("scroll", () => tellFlames("scrolled"), true);
