// The views of one profile's stacks: flame graphs, functions and source.
import { card, hint, html, paged } from "./dom.js";
import { Flame, legend } from "./flame.js";
import { percent, plural, sampledTime } from "./format.js";
import { sourceOf } from "./source.js";
import { costsOf, totalsBy } from "./stacks.js";
import { meter, nameButton, table } from "./table.js";
import { bottomUp, strandsOf, treeOf } from "./tree.js";

/** @typedef {import("./stacks.js").Routine} Routine */
/** @typedef {import("./stacks.js").Cost} Cost */

const MODULE_COLOURS = 4;

export class Explorer {
  /**
   * @param {import("./stacks.js").Profile} profile With the chosen thread's samples alone.
   * @param {import("./types.js").Sources} sources
   * @param {?number} nsPerWeight Of one iteration.
   */
  constructor(profile, sources, nsPerWeight) {
    this.profile = profile;
    this.sources = sources;
    this.nsPerWeight = nsPerWeight;
    this.costs = costsOf(profile);
    this.ranked = [...this.costs.values()].sort((a, b) => b.self - a.self || b.total - a.total);
    this.strands = strandsOf(profile);
  }

  /** @param {number} weight */
  share(weight) {
    return percent(weight / this.profile.weight);
  }

  /** @param {number} weight */
  meter(weight) {
    return meter(this.share(weight), weight / this.profile.weight);
  }

  /** @param {number} weight */
  cost(weight) {
    const time = this.nsPerWeight ? ` (${sampledTime(weight * this.nsPerWeight)})` : "";
    return this.share(weight) + time;
  }

  /** @param {Routine} routine @param {HTMLElement} pane */
  link(routine, pane) {
    return nameButton(routine.name, () => {
      const hadFocus = pane.contains(document.activeElement);
      this.explain(routine, pane);
      if (hadFocus) pane.focus({ preventScroll: true });
    }, routine.inlined ? "inlined" : "");
  }

  /** Shows a function's callers, callees and source. @param {Routine} routine @param {HTMLElement} pane */
  explain(routine, pane) {
    const { profile } = this;
    const { self, total } = /** @type {Cost} */ (this.costs.get(routine));
    /** @param {string} heading @param {{key: Routine, weight: number}[]} rows */
    const neighbours = (heading, rows) => html("div", { role: "group", "aria-label": heading },
      html("h3", {}, heading), !rows.length ? hint("None was sampled.") : table([
        { heading: "Total", kind: "figure", cell: (row) => this.meter(row.weight) },
        { heading: "Function", kind: "name", cell: (row) => this.link(row.key, pane) },
      ], rows.sort((a, b) => b.weight - a.weight)));
    const facts = [`self ${this.cost(self)}`, `total ${this.cost(total)}`, routine.module,
      routine.inlined && "inlined"];
    pane.replaceChildren(html("h2", {}, html("code", {}, routine.name)),
      hint(facts.filter(Boolean).join(" · ")),
      html("div", { class: "pair neighbours" },
        neighbours("Callers", totalsBy(profile, (at) => at.routine === routine && at.caller?.routine)),
        neighbours("Callees", totalsBy(profile, (at) => at.caller?.routine === routine && at.routine))),
      ...sourceOf(profile, routine, this.sources));
  }

  /** @param {Routine} routine */
  pane(routine) {
    const pane = html("section", { class: "card", tabindex: -1, "aria-label": "Chosen function" });
    this.explain(routine, pane);
    return pane;
  }

  /** @param {import("./tree.js").Walk} walk @returns {import("./tabs.js").View} */
  flameView(walk) {
    const modules = [...new Set(this.ranked.map((cost) => cost.routine.module))];
    const colourOf = (/** @type {string} */ module) =>
      `module-${Math.min(modules.indexOf(module), MODULE_COLOURS)}`;
    const pane = this.pane(this.ranked[0].routine);
    const flame = new Flame(treeOf("all", this.strands, walk), {
      look: ({ routine, parent, width }) => ({
        colour: parent ? colourOf(routine.module) : "frame",
        // Neighbours differ a little, and inlined code is paler.
        strength: (routine.inlined ? 0.5 : 0.8) + (routine.id * 0.618 % 1) * 0.2,
        figure: this.share(width),
      }),
      facts: (call) => {
        const own = call.children.reduce((rest, child) => rest - child.width, call.width);
        const unit = this.nsPerWeight && !call.parent ? " of CPU time per iteration" : "";
        return [`total ${this.cost(call.width)}${unit}`,
          call.parent && walk !== bottomUp ? `own code ${this.cost(Math.max(own, 0))}` : "",
          plural(call.sum("samples"), "sample"), call.routine.module,
          call.routine.inlined ? "inlined" : ""].filter(Boolean);
      },
      chosen: (call) => call.parent && this.explain(call.routine, pane),
    });
    const colours = legend(modules.slice(0, MODULE_COLOURS + 1).map((module, index) => [
      colourOf(module),
      index === MODULE_COLOURS && modules.length > index + 1 ? "others" : module || "unknown module",
    ]));
    const reading = walk === bottomUp &&
      hint("The first row is where the time is spent. Below each function are its callers.");
    return {
      element: html("div", {}, card("", reading, flame.element, modules.some(Boolean) && colours), pane),
      search: (matches) => flame.search(matches),
    };
  }

  /** @returns {import("./tabs.js").View} */
  functionsView() {
    const { nsPerWeight } = this;
    const pane = this.pane(this.ranked[0].routine), list = html("div", { class: "tall" });
    /** @type {import("./table.js").Column<Cost>[]} */
    const columns = [
      { heading: "Self", kind: "figure", key: (row) => row.self, cell: (row) => this.meter(row.self) },
      { heading: "Total", kind: "figure", key: (row) => row.total,
        cell: (row) => this.meter(row.total) },
      { heading: "Function", kind: "name", key: (row) => row.routine.name.toLowerCase(),
        cell: (row) => this.link(row.routine, pane) },
      { heading: "Module", kind: "muted", key: (row) => row.routine.module,
        cell: (row) => row.routine.module },
    ];
    if (nsPerWeight)
      columns.splice(2, 0, { heading: "Self per iteration", kind: "figure", key: (row) => row.self,
        cell: (row) => sampledTime(row.self * nsPerWeight) });
    const key = hint("Self includes the code inlined into a function, so rows marked “inlined” are " +
      "parts of other rows. Total adds all that it calls; recursion counts once.");
    return {
      element: html("div", { class: "pair" },
        html("section", { class: "card", "aria-label": "Functions" }, list, key), pane),
      search: (matches) => list.replaceChildren(
        table(columns, this.ranked.filter((row) => !matches || matches(row.routine.name)), 0)),
    };
  }

  /** @returns {import("./tabs.js").View} */
  sourceView() {
    const { profile, sources } = this;
    const placed = new Set(profile.stacks.filter(({ file }) => file && sources.files[file])
      .map((stack) => stack.routine));
    const hot = this.ranked.filter((cost) => cost.own && placed.has(cost.routine))
      .sort((a, b) => b.own - a.own);
    const element = html("div");
    /** @param {Cost} cost */
    const render = ({ routine, own }) => card("",
      html("h2", {}, html("code", {}, routine.name),
        html("small", {}, `${this.cost(own)} in its own lines${routine.inlined ? ", inlined" : ""}`)),
      ...sourceOf(profile, routine, sources));
    const none = hot.length ? "No function with source matches." : "No source was kept. It needs " +
      "code built with -g, and files that are still there and no newer than the samples.";
    return {
      element,
      search: (matches) => {
        const shown = hot.filter((cost) => !matches || matches(cost.routine.name));
        const cards = html("div");
        element.replaceChildren(cards, shown.length ? paged(cards, shown, 8, render)
          : card("", hint(none)));
      },
    };
  }
}
