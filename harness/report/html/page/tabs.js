// Views behind tabs. Each is made when it is first shown.
import { html } from "./dom.js";

/** @typedef {?(name: string) => boolean} Matches */
/** @typedef {{element: HTMLElement, search?: (matches: Matches) => void}} View */

export class Tabs {
  /** @param {[string, () => View][]} makers */
  constructor(makers) {
    this.makers = makers;
    this.current = 0;
    /** @type {Matches} */
    this.matches = null;
    /** @type {{view: View, searched?: Matches}[]} */
    this.made = [];
    this.buttons = makers.map(([name], index) => html("button", {
      role: "tab",
      title: `Key: ${index + 1}`,
      click: () => this.show(index),
      keydown: (event) => {
        if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
        this.show((index + (event.key === "ArrowLeft" ? makers.length - 1 : 1)) % makers.length);
        this.buttons[this.current].focus();
      },
    }, name));
    this.list = html("div", { role: "tablist" }, ...this.buttons);
    this.panel = html("div", { role: "tabpanel" });
  }

  show(index = this.current) {
    this.current = index;
    this.buttons.forEach((button, other) => {
      button.setAttribute("aria-selected", `${other === index}`);
      button.tabIndex = other === index ? 0 : -1;
    });
    const [name, make] = this.makers[index];
    const made = this.made[index] ??= { view: make() };
    this.panel.setAttribute("aria-label", name);
    if (this.panel.firstChild !== made.view.element) this.panel.replaceChildren(made.view.element);
    if (made.searched !== this.matches) made.view.search?.(this.matches);
    made.searched = this.matches;
  }

  /** Makes the views anew. */
  refresh() {
    this.made = [];
    this.show();
  }
}
