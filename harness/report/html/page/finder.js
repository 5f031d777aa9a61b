// Which of a profile's functions is chosen, and which match the search.
import { searchBox } from "./controls.js";
import { bringNear, html } from "./dom.js";
import { plural } from "./format.js";
import { bareName, baseName, shortName } from "./names.js";
import { follow, go, state } from "./state.js";
import { nameButton } from "./table.js";

/** @typedef {import("./stacks.js").Routine} Routine */

export const CHOICE_KEYS = ["function", "module", "inlined", "line"];

/**
 * The state in which it is chosen. With no zoom of its own, a graph shows the chosen function.
 * @param {{name: string, module?: string, inlined?: boolean}} routine
 */
export function choiceOf({ name, module = "", inlined }, line = "") {
  const zooms = { zoom: "", "zoom-up": "", "zoom-sides": "" };
  return { function: name, module, inlined: inlined ? "1" : "", line, ...zooms };
}

/** @param {string} text @param {Record<string, string>} changes */
export function choiceButton(text, changes, tag = "", title = text) {
  return nameButton(
    text,
    () => {
      go(changes);
      bringNear(document.querySelector(".pane"));
    },
    tag,
    title,
  );
}

/** @param {Routine} routine @param {Record<string, string>} more */
export function functionButton(routine, more = {}) {
  return choiceButton(
    shortName(routine.name),
    { ...choiceOf(routine), ...more },
    routine.inlined ? "inlined" : "",
    routine.name,
  );
}

/** @param {string} text */
function searchable(text) {
  return text.toLowerCase().replaceAll("::", ".").replaceAll("(...)", "(…)");
}

export class Finder {
  /**
   * @param {Routine[]} ranked
   * @param {{name: ?string, inlined?: boolean}} [usual] To choose in place of the first.
   */
  constructor(ranked, usual) {
    this.ranked = ranked;
    this.usual =
      ranked.find((one) => one.name === usual?.name && one.inlined === !!usual.inlined) ??
      ranked[0];
    this.searched = "";
    /** @type {?Set<Routine>} */
    this.found = null;
  }

  /** Undefined if it was not sampled here. */
  chosen() {
    const name = state("function"),
      module = state("module"),
      inlined = !!state("inlined");
    const named = name ? this.ranked.filter((one) => one.name === name) : [this.usual];
    return named.find((one) => one.module === module && one.inlined === inlined) ?? named.at(0);
  }

  /** In order; null with no search. Parameter types count only when nothing else matches. */
  matches() {
    const wanted = searchable(state("search").trim().replace(/…$/, ""));
    if (wanted === this.searched) return this.found;
    this.searched = wanted;
    const has = (/** @type {string} */ text) => searchable(text).includes(wanted);
    // A folder counts only if the search has one, since most files share their first few.
    const path = wanted.replace(/:\d+$/, "");
    const isIn = (/** @type {string} */ file) =>
      !!path && searchable(path.includes("/") ? file : baseName(file)).includes(path);
    const named = this.ranked.filter(
      ({ name, module, file }) => has(bareName(name)) || has(module) || isIn(file ?? ""),
    );
    const asShown = () => this.ranked.filter(({ name }) => has(name) || has(shortName(name)));
    this.found = wanted ? new Set(named.length ? named : asShown()) : null;
    return this.found;
  }

  chooseNextMatch() {
    const all = [...(this.matches() ?? [])],
      chosen = state("function") && this.chosen();
    if (all.length) go(choiceOf(all[((chosen ? all.indexOf(chosen) : -1) + 1) % all.length]));
  }
}

/**
 * The search box, and what it found.
 * @param {() => Finder} finder
 * @param {(found: Set<Routine>) => string} cost
 * @param {string[]} keys Those that the finder depends on.
 */
export function functionSearch(finder, cost, keys = []) {
  const box = searchBox("Search functions"),
    output = html("output", { class: "muted" });
  const next = html(
    "button",
    { title: "Key: Enter", click: () => finder().chooseNextMatch() },
    "Next match",
  );
  box.addEventListener("keydown", ({ key }) => key === "Enter" && next.click());
  follow(output, ["search", ...keys], () => {
    const found = finder().matches();
    output.value = found?.size
      ? `${cost(found)} in ${plural(found.size, "function")}`
      : found
        ? "No match"
        : "";
    next.hidden = !found?.size;
  });
  return [output, next, box];
}
