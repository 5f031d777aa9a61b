// Two sides' stacks in one flame graph, and their functions in one table.
import { checkbox, isOn, region, tabs } from "./controls.js";
import { card, grouped, hint, html } from "./dom.js";
import { CHOICE_KEYS, Finder, functionButton, functionSearch } from "./finder.js";
import { Flame, legend } from "./flame.js";
import { percent, plural, sampledFormat, signed } from "./format.js";
import { costsOf, matchingWeight, totalsBy, unpack } from "./stacks.js";
import { state } from "./state.js";
import { meter, table } from "./table.js";
import { bottomUp, pathOf, strandsOf, topDown, treeOf } from "./tree.js";

/** @typedef {import("./tree.js").Call} Call */
/** @typedef {import("./tree.js").Strand} Strand */
/** @typedef {import("./stacks.js").Routine} Routine */
/** @typedef {(value: number) => string} Format */

// Code that is worth fewer of a side's samples may be missing from it by chance.
const SURELY_SEEN = 6;
const SURE_ERRORS = 2.5;
const SIDE_NAMES = ["base", "head"];

/**
 * Both profiles, with one routine for each name: a function may have moved to another module, or
 * have been inlined on one side only.
 * @param {import("./types.js").PackedStacks[]} packed
 */
function unpackSides(packed) {
  /** @type {Map<string, Routine>} */
  const routines = new Map();
  return packed.map((side) => {
    const profile = unpack(side, true);
    for (const stack of profile.stacks) {
      const { name } = stack.routine;
      stack.routine = routines.get(name) ?? { ...stack.routine, id: routines.size, inlined: false };
      routines.set(name, stack.routine);
    }
    return profile;
  });
}

/**
 * Gives each stack the width of its costlier side, so that what vanished is drawn too.
 * @param {Strand[]} strands
 */
function overlaid(strands) {
  const keyOf = (/** @type {Strand} */ one) =>
    pathOf(one)
      .map((at) => at.routine.id)
      .join();
  return [...grouped(strands, keyOf).values()].flatMap((same) => {
    const sums = [0, 0];
    for (const { side, weight } of same) sums[side] += weight;
    const scale = Math.max(...sums) / (sums[0] + sums[1]);
    return same.map((strand) => ({ ...strand, width: strand.weight * scale }));
  });
}

/**
 * @param {{base: number, head: number}} costs
 * @param {number[]} perSample What one sample of each side stands for.
 */
function compareCosts({ base, head }, perSample) {
  const wouldShow = base + head >= SURELY_SEEN * Math.max(...perSample);
  const fate = !wouldShow || (base && head) ? "" : head ? "appeared" : "vanished";
  // Counts of samples are about Poisson.
  const error = Math.sqrt(((base + head) / 2) * (perSample[0] + perSample[1]));
  const isSure = !!fate || Math.abs(head - base) > SURE_ERRORS * error;
  return { base, head, gain: head - base, fate, isSure };
}

/** @param {Call} call @param {number[]} perSample */
function compareSides(call, perSample) {
  const [base, head] = [0, 1].map((side) => call.sum("weight", side));
  const found = compareCosts({ base, head }, perSample);
  const samples = call.sum("samples", 0) + call.sum("samples", 1);
  // The whole was timed, and not sampled.
  return { ...found, isSure: found.isSure || !call.parent, samples };
}

/** @param {number[]} perSample @param {Format} format @returns {import("./flame.js").Presenter} */
function differencePresenter(perSample, format) {
  return {
    look: (call) => {
      const { base, head, gain, fate, isSure } = compareSides(call, perSample);
      return {
        colour: gain > 0 ? "more" : "less",
        strength: isSure && gain ? 0.3 + (0.7 * Math.abs(gain)) / Math.max(base, head) : 0,
        hatched: !!fate,
        figure: isSure ? signed(gain, format) : "",
      };
    },
    facts: (call) => {
      const { base, head, gain, fate, isSure, samples } = compareSides(call, perSample);
      return [
        `${signed(gain, format)} ${fate || (isSure ? "" : "within sampling noise")}`.trim(),
        `base ${base ? format(base) : "not sampled"}`,
        `head ${head ? format(head) : "not sampled"}`,
        samples ? plural(samples, "sample") : "samples not counted",
      ];
    },
  };
}

/**
 * Each side under a frame of its own, on one scale.
 * @param {Strand[]} strands @param {Format} format
 * @returns {[Call, import("./flame.js").Presenter]}
 */
function sideBySide(strands, format) {
  const sides = SIDE_NAMES.map((name, side) => ({
    id: -3 - side,
    name,
    module: "",
    inlined: false,
  }));
  const root = treeOf(
    "both",
    strands,
    (one, depth) => (depth ? topDown(one, depth - 1) : sides[one.side]),
    isOn("fold", true) ? 1 : -1,
  );
  let start = 0;
  for (const side of root.children.sort((a, b) => a.strands[0].side - b.strands[0].side)) {
    side.start = start;
    start += side.width;
  }
  return [
    root,
    {
      look: ({ parent, strands: [first], width }) => ({
        colour: parent ? `module-${1 - first.side}` : "frame",
        strength: 0.8,
        figure: parent ? format(width) : "",
      }),
      facts: ({ parent, strands: [first], width }) =>
        parent ? [`${format(width)} in ${SIDE_NAMES[first.side]}`] : ["on one scale"],
    },
  ];
}

/** @typedef {{routine: Routine, base: number, head: number}} Pair */

/**
 * @param {{routine: Routine, cost: number}[][]} sides
 * @returns {Pair[]} The largest change first.
 */
function paired(sides) {
  /** @type {Map<Routine, Pair>} */
  const pairs = new Map();
  sides.forEach((costs, side) => {
    for (const { routine, cost } of costs) {
      const pair = pairs.get(routine) ?? { routine, base: 0, head: 0 };
      pairs.set(routine, { ...pair, [SIDE_NAMES[side]]: cost });
    }
  });
  return [...pairs.values()].sort((a, b) => Math.abs(b.head - b.base) - Math.abs(a.head - a.base));
}

/**
 * @param {Pair[]} rows
 * @param {Difference} difference
 * @param {Parameters<typeof table<Pair>>[2]} options
 */
function pairTable(rows, { format, perSample, own }, options) {
  // One scale for every table, so that a small change never fills a bar.
  const most = Math.max(
    ...[...own.slice(0, 1), ...rows.slice(0, 1)].map((one) => Math.abs(one.head - one.base)),
  );
  return table(
    [
      {
        heading: "Change",
        kind: "figure",
        key: (row) => row.head - row.base,
        cell: (row) => {
          const { gain, isSure } = compareCosts(row, perSample),
            text = signed(gain, format);
          return isSure || !gain
            ? meter(text, most && Math.abs(gain) / most, gain > 0 ? "more" : "less")
            : html("span", { class: "muted" }, text, html("small", {}, "noise"));
        },
      },
      {
        heading: "Base",
        kind: "figure",
        key: (row) => row.base,
        cell: (row) => (row.base ? format(row.base) : "–"),
      },
      {
        heading: "Head",
        kind: "figure",
        key: (row) => row.head,
        cell: (row) => (row.head ? format(row.head) : "–"),
      },
      {
        heading: "Function",
        kind: "name",
        key: (row) => row.routine.name.toLowerCase(),
        cell: (row) => functionButton(row.routine),
      },
    ],
    rows,
    options,
  );
}

export class Difference {
  /**
   * @param {import("./types.js").Change} change
   * @param {import("./types.js").PackedStacks[]} packed
   */
  constructor(change, packed) {
    this.profiles = unpackSides(packed);
    const wholes = change.sampled.map(Number);
    this.isScaled = wholes.every(Boolean);
    this.format = this.isScaled ? sampledFormat(change.unit) : percent;
    this.scales = this.profiles.map(
      ({ weight }, side) => (this.isScaled ? wholes[side] : 1) / weight,
    );
    // A file that counts no samples tells nothing of its noise.
    this.perSample = this.profiles.map(({ weight, tallies }, side) => {
      const samples = tallies.reduce((sum, tally) => sum + tally.samples, 0);
      return samples && (weight * this.scales[side]) / samples;
    });
    this.strands = this.profiles.flatMap((profile, side) =>
      strandsOf(profile, this.scales[side], side),
    );
    this.own = paired(
      this.profiles.map((profile, side) =>
        [...costsOf(profile).values()].map(({ routine, own }) => ({
          routine,
          cost: own * this.scales[side],
        })),
      ),
    );
    // A search finds a culprit by the file that is shown for it.
    const files = new Map(change.culprits.map((one) => [one.function, one.file]));
    for (const { routine } of this.own) routine.file = files.get(routine.name) ?? routine.file;
    this.finder = new Finder(
      this.own.map((pair) => pair.routine),
      { name: change.culprits[0]?.function },
    );
  }

  /** The chosen function and its callers. */
  pane() {
    return region(
      CHOICE_KEYS,
      () => {
        const routine = this.finder.chosen(),
          name = routine?.name ?? state("function");
        const callers = paired(
          this.profiles.map((profile, side) =>
            totalsBy(profile, (at) => at.routine === routine && at.caller?.routine).map(
              ({ key, weight }) => ({ routine: key, cost: weight * this.scales[side] }),
            ),
          ),
        );
        return [
          html("h2", {}, html("code", {}, name)),
          html(
            "div",
            { class: "neighbours", role: "group", "aria-label": "Callers" },
            html("h3", {}, "Callers, with what it costs under each"),
            callers.length
              ? pairTable(callers, this, { id: "callers" })
              : hint("None was sampled."),
          ),
        ];
      },
      { class: "card pane", role: "region", "aria-label": "Chosen function" },
    );
  }

  /** @param {import("./tree.js").Walk} walk */
  flameView(walk) {
    const root = treeOf(
      "all",
      overlaid(this.strands),
      walk,
      walk === topDown && isOn("fold", true) ? 0 : -1,
    );
    return [
      new Flame(
        root,
        walk === topDown ? "zoom" : "zoom-up",
        this.finder,
        differencePresenter(this.perSample, this.format),
      ).element,
      legend([
        ["more", "costs more in head"],
        ["less", "costs less"],
        ["more hatched", "appeared"],
        ["less hatched", "vanished"],
        ["frame", "within sampling noise"],
      ]),
    ];
  }

  sidesView() {
    const [root, presenter] = sideBySide(this.strands, this.format);
    return [
      new Flame(root, "zoom-sides", this.finder, presenter).element,
      legend([
        ["module-1", "base"],
        ["module-0", "head"],
      ]),
    ];
  }

  functionsView() {
    return [
      region(
        ["search"],
        () => {
          const found = this.finder.matches();
          const rows = this.own.filter((pair) =>
            found ? found.has(pair.routine) : pair.base || pair.head,
          );
          if (!rows.length) return [hint("Nothing here matches the search.")];
          return [
            pairTable(rows, this, {
              id: "functions",
              chosen: {
                keys: CHOICE_KEYS,
                row: () =>
                  rows.find(
                    (pair) => pair.routine.name === (state("function") || this.finder.usual.name),
                  ),
              },
            }),
          ];
        },
        { class: "short" },
      ),
      hint("Each function's own code, as sampled. A dash means no sample."),
    ];
  }

  card() {
    const { list, panel } = tabs(
      {
        Difference: () => this.flameView(topDown),
        "Bottom-up": () => this.flameView(bottomUp),
        "Side by side": () => this.sidesView(),
        Functions: () => this.functionsView(),
      },
      ["fold"],
    );
    const cost = (/** @type {Set<Routine>} */ found) =>
      this.profiles
        .map(
          (profile, side) =>
            `${SIDE_NAMES[side]} ${this.format(matchingWeight(profile, found) * this.scales[side])}`,
        )
        .join(", ");
    return card(
      `Both sides' stacks, ${this.isScaled ? "per iteration" : "as shares of each side"}`,
      html(
        "div",
        { class: "bar" },
        list,
        ...functionSearch(() => this.finder, cost),
        checkbox("Fold start-up", "fold", true),
      ),
      panel,
    );
  }
}
