// The views of one profile's stacks, each with the chosen function beside it.
import { assemblyOf } from "./assembly.js";
import { isOn, region } from "./controls.js";
import { card, hint, html } from "./dom.js";
import { CHOICE_KEYS, Finder, choiceButton, choiceOf, functionButton } from "./finder.js";
import { Flame, legend } from "./flame.js";
import { percent, plural, sampledFormat } from "./format.js";
import { baseName, shortName } from "./names.js";
import { gridTable } from "./sheet.js";
import { lineKey, rankedLines, sourceOf } from "./source.js";
import { costsOf, totalsBy } from "./stacks.js";
import { state } from "./state.js";
import { meter, table } from "./table.js";
import { bottomUp, strandsOf, treeOf } from "./tree.js";

/** @typedef {import("./stacks.js").Routine} Routine */
/** @typedef {import("./stacks.js").Cost} Cost */
/** @typedef {import("./dom.js").Child} Child */

const MODULE_COLOURS = 4;

export class Explorer {
  /**
   * @param {import("./stacks.js").Profile} profile With the chosen thread's samples alone.
   * @param {import("./types.js").ProfileData} data
   * @param {?number} perWeight What a weight of 1 stands for in an iteration.
   */
  constructor(profile, data, perWeight) {
    this.profile = profile;
    this.data = data;
    this.perWeight = perWeight;
    this.format = sampledFormat(data.unit);
    this.costs = costsOf(profile);
    this.ranked = [...this.costs.values()].sort((a, b) => b.self - a.self || b.total - a.total);
    // Inlined code is a part of other functions, so it cannot lead them.
    this.ranked.unshift(
      ...this.ranked.splice(
        this.ranked.findIndex((one) => !one.routine.inlined),
        1,
      ),
    );
    this.finder = new Finder(
      this.ranked.map((cost) => cost.routine),
      data.sites[0]?.rows[0],
    );
    this.lines = rankedLines(profile, data.sites.length > 0);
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
    return (
      this.share(weight) + (this.perWeight ? ` (${this.format(weight * this.perWeight)})` : "")
    );
  }

  /** @param {Routine} routine */
  neighbours(routine) {
    const { profile } = this;
    /** @param {string} heading @param {{key: Routine, weight: number}[]} rows */
    const list = (heading, rows) =>
      html(
        "div",
        { role: "group", "aria-label": heading },
        html("h3", {}, heading),
        !rows.length
          ? hint("None was sampled.")
          : table(
              [
                { heading: "Total", kind: "figure", cell: (row) => this.meter(row.weight) },
                { heading: "Function", kind: "name", cell: (row) => functionButton(row.key) },
              ],
              rows.sort((a, b) => b.weight - a.weight),
              { id: heading.toLowerCase() },
            ),
      );
    return html(
      "div",
      { class: "pair neighbours" },
      list(
        "Callers",
        totalsBy(profile, (at) => at.routine === routine && at.caller?.routine),
      ),
      list(
        "Callees",
        totalsBy(profile, (at) => at.caller?.routine === routine && at.routine),
      ),
    );
  }

  /** @param {(routine: Routine) => Child[]} [render] In place of its source and its neighbours. */
  pane(
    render = (routine) => [
      ...sourceOf(this.profile, routine, this.data, this.lines),
      this.neighbours(routine),
    ],
  ) {
    return region(
      CHOICE_KEYS,
      () => {
        const routine = this.finder.chosen(),
          cost = routine && this.costs.get(routine);
        const heading = html("h2", {}, html("code", {}, routine?.name ?? state("function")));
        if (!cost)
          return [heading, hint("It has no samples with this choice of thread and frames.")];
        const facts = [
          `self ${this.cost(cost.self)}`,
          `total ${this.cost(cost.total)}`,
          routine.module,
          routine.inlined && "inlined",
        ];
        return [heading, hint(facts.filter(Boolean).join(" · ")), ...render(routine)];
      },
      { class: "card pane", role: "region", "aria-label": "Chosen function" },
    );
  }

  /**
   * A list that the search narrows, beside the pane.
   * @param {(shows: (routine: Routine) => boolean) => Child} list Nothing if it has no rows.
   * @param {Child} key
   */
  listView(list, key, pane = this.pane()) {
    const narrowed = region(
      ["search"],
      () => {
        const found = this.finder.matches();
        return [
          list((routine) => found?.has(routine) ?? true) ||
            (found && hint("Nothing here matches the search.")),
        ];
      },
      { class: "tall" },
    );
    return [html("div", { class: "pair" }, card("", narrowed, key), pane)];
  }

  /** @param {import("./tree.js").Walk} walk */
  flameView(walk) {
    const modules = [...new Set(this.ranked.map((cost) => cost.routine.module))];
    const colourOf = (/** @type {string} */ module) =>
      `module-${Math.min(modules.indexOf(module), MODULE_COLOURS)}`;
    const isUp = walk === bottomUp;
    const root = treeOf("all", this.strands, walk, !isUp && isOn("fold", true) ? 0 : -1);
    const flame = new Flame(root, isUp ? "zoom-up" : "zoom", this.finder, {
      look: ({ routine, width }) => ({
        colour: routine.id < 0 ? "frame" : colourOf(routine.module),
        // Neighbours differ a little, and inlined code is paler.
        strength: (routine.inlined ? 0.5 : 0.8) + ((routine.id * 0.618) % 1) * 0.2,
        figure: this.share(width),
      }),
      facts: (call) => {
        const own = call.children.reduce((rest, child) => rest - child.width, call.width);
        const chosen = this.finder.chosen(),
          part =
            chosen?.inlined &&
            call.routine !== chosen &&
            isUp &&
            call.widthOf((one) => one === chosen);
        return [
          `total ${this.cost(call.width)}${this.perWeight && !call.parent ? " per iteration" : ""}`,
          part ? `${this.cost(part)} in the inlined ${shortName(chosen.name)}` : "",
          call.routine.id >= 0 && !isUp ? `own code ${this.cost(Math.max(own, 0))}` : "",
          call.sum("samples") ? plural(call.sum("samples"), "sample") : "",
          call.routine.module,
          call.routine.inlined ? "inlined" : "",
        ].filter(Boolean);
      },
    });
    const colours = legend(
      modules
        .slice(0, modules.some(Boolean) ? MODULE_COLOURS + 1 : 0)
        .map((module, index) => [
          colourOf(module),
          index === MODULE_COLOURS && modules.length > index + 1
            ? "others"
            : module || "unknown module",
        ]),
    );
    const reading =
      isUp && hint("The first row ranks functions by self. Below each are its callers.");
    return [card("", reading, flame.element, colours), this.pane()];
  }

  /** @param {(cost: Cost) => boolean} [has] @param {HTMLDivElement} [pane] */
  functionsView(has = () => true, pane = this.pane()) {
    const { perWeight } = this;
    /** @type {import("./table.js").Column<Cost>[]} */
    const columns = [
      {
        heading: "Self",
        kind: "figure",
        key: (row) => row.self,
        cell: (row) => this.meter(row.self),
      },
      {
        heading: "Total",
        kind: "figure",
        key: (row) => row.total,
        cell: (row) => this.meter(row.total),
      },
      {
        heading: "Function",
        kind: "name",
        key: (row) => row.routine.name.toLowerCase(),
        cell: (row) => functionButton(row.routine),
      },
      {
        heading: "Module",
        kind: "muted module",
        key: (row) => row.routine.module,
        cell: (row) => row.routine.module,
      },
    ];
    if (perWeight)
      columns.splice(2, 0, {
        heading: "Self/iter",
        kind: "figure",
        key: (row) => row.self,
        cell: (row) => this.format(row.self * perWeight),
      });
    return this.listView(
      (shows) => {
        const rows = this.ranked.filter((row) => shows(row.routine) && has(row));
        return (
          rows.length > 0 &&
          table(columns, rows, {
            chosen: {
              keys: CHOICE_KEYS,
              row: () => {
                const chosen = this.finder.chosen();
                return rows.find((row) => row.routine === chosen);
              },
            },
          })
        );
      },
      hint(
        "Self includes the code inlined into a function, so rows marked “inlined” are parts of " +
          "other rows. Total adds all that it calls; recursion counts once.",
      ),
      pane,
    );
  }

  /** @param {import("./source.js").RankedLine} line @param {Record<string, string>} more */
  lineButton(line, more = {}) {
    return choiceButton(
      `${baseName(line.file)}:${line.line}`,
      { ...choiceOf(line.routine, lineKey(line)), ...more },
      "",
      line.file,
    );
  }

  sourceView() {
    const hasLines = this.profile.stacks.some((stack) => stack.line);
    const why = hasLines
      ? "The samples are in code with no line table (-g). Only its callers have lines."
      : "No line is known: the sampled code has no line table (-g).";
    const none = this.data.missing_lines ?? (this.lines.length ? null : why);
    return this.listView(
      (shows) => {
        const rows = this.lines.filter((line) => shows(line.routine) || shows(line.host));
        return (
          rows.length > 0 &&
          table(
            [
              { heading: "Self", kind: "figure", cell: (row) => this.meter(row.self) },
              { heading: "Line", kind: "name", cell: (row) => this.lineButton(row) },
              { heading: "Function", kind: "name", cell: (row) => functionButton(row.routine) },
            ],
            rows,
            {
              chosen: {
                keys: CHOICE_KEYS,
                row: () => rows.find((row) => lineKey(row) === state("line")),
              },
            },
          )
        );
      },
      none && hint(none),
    );
  }

  /** @param {import("./types.js").Assembly} assembly */
  instructionsView(assembly) {
    if (this.data.interpreted && !isOn("native", false))
      return [
        card(
          "",
          hint(
            "Interpreted functions have no machine code. Turn on “Native frames” for the interpreter's.",
          ),
        ),
      ];
    const kept = new Set(assembly.functions.map((one) => one.name));
    const inlined = new Set(
      assembly.functions.flatMap((code) => code.instructions.map((one) => one.inlined)),
    );
    return this.functionsView(
      ({ routine }) => (routine.inlined ? inlined : kept).has(routine.name),
      this.pane((routine) => assemblyOf(assembly, routine, this.data.sources)),
    );
  }

  sitesView() {
    const cards = this.data.sites.map((grid, index) =>
      card(
        grid.heading,
        gridTable(grid, (row) => row.name && siteButton(row, { thread: index ? "all" : "" }), {
          id: `${index}`,
          chosen: {
            keys: CHOICE_KEYS,
            row: () => {
              const own = grid.rows.filter((row) => row.name === this.finder.chosen()?.name);
              return own.find((row) => lineKey(row) === state("line")) ?? own.at(0);
            },
          },
        }),
      ),
    );
    return [html("div", { class: "pair" }, html("div", { class: "short" }, ...cards), this.pane())];
  }
}

/** @param {import("./types.js").Site} site @param {Record<string, string>} more */
export function siteButton(site, more = {}) {
  const { name, module, inlined, file, line } = site;
  return functionButton(
    { id: -1, name: name ?? "", module, inlined },
    { line: file && line ? lineKey({ file, line }) : "", ...more },
  );
}
