// Two sides' stacks in one flame graph, and their functions in one table.
import { card, choice, grouped, hint, html, matcher, searchBox } from "./dom.js";
import { Flame, legend } from "./flame.js";
import { percent, plural, sampledTime, signed } from "./format.js";
import { costsOf, unpack } from "./stacks.js";
import { meter, nameButton, table } from "./table.js";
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
  const keyOf = (/** @type {Strand} */ one) => pathOf(one).map((at) => at.routine.id).join();
  return [...grouped(strands, keyOf).values()].flatMap((same) => {
    const sums = [0, 0];
    for (const { side, weight } of same) sums[side] += weight;
    const scale = Math.max(...sums) / (sums[0] + sums[1]);
    return same.map((strand) => ({ ...strand, width: strand.weight * scale }));
  });
}

/** @param {Call} call @param {number[]} perSample What one sample of each side stands for. */
function compareSides(call, perSample) {
  const [base, head] = [0, 1].map((side) => call.sum("weight", side));
  const samples = call.sum("samples", 0) + call.sum("samples", 1);
  const wouldShow = base + head >= SURELY_SEEN * Math.max(...perSample);
  const fate = !wouldShow || (base && head) ? "" : head ? "appeared" : "vanished";
  // Counts of samples are about Poisson. The whole was timed, and not sampled.
  const error = Math.sqrt((base + head) / 2 * (perSample[0] + perSample[1]));
  const isSure = !call.parent || !!fate || Math.abs(head - base) > SURE_ERRORS * error;
  return { base, head, gain: head - base, fate, isSure, samples };
}

/** @param {number[]} perSample @param {Format} format @returns {import("./flame.js").Presenter} */
function differencePresenter(perSample, format) {
  return {
    look: (call) => {
      const { base, head, gain, fate, isSure } = compareSides(call, perSample);
      return {
        colour: gain > 0 ? "more" : "less",
        strength: isSure && gain ? 0.3 + 0.7 * Math.abs(gain) / Math.max(base, head) : 0,
        hatched: !!fate,
        figure: isSure ? signed(gain, format) : "",
      };
    },
    facts: (call) => {
      const { base, head, gain, fate, isSure, samples } = compareSides(call, perSample);
      return [`${signed(gain, format)} ${fate || (isSure ? "" : "within sampling noise")}`.trim(),
        `base ${base ? format(base) : "not sampled"}`, `head ${head ? format(head) : "not sampled"}`,
        plural(samples, "sample")];
    },
  };
}

/**
 * Each side under a frame of its own, on one scale.
 * @param {Strand[]} strands @param {Format} format
 * @returns {[Call, import("./flame.js").Presenter]}
 */
function sideBySide(strands, format) {
  const sides = SIDE_NAMES.map((name) => ({ id: -1, name, module: "", inlined: false }));
  const root = treeOf("both", strands, (one, depth) =>
    (depth ? topDown(one, depth - 1) : sides[one.side]));
  let start = 0;
  for (const side of root.children.sort((a, b) => a.strands[0].side - b.strands[0].side)) {
    side.start = start;
    start += side.width;
  }
  return [root, {
    look: ({ parent, strands: [first], width }) =>
      ({ colour: parent ? `module-${1 - first.side}` : "frame", strength: 0.8,
        figure: parent ? format(width) : "" }),
    facts: ({ parent, strands: [first], width }) =>
      (parent ? [`${format(width)} in ${SIDE_NAMES[first.side]}`] : ["on one scale"]),
  }];
}

/**
 * Each function's own code, on both sides.
 * @param {import("./stacks.js").Profile[]} profiles @param {number[]} scales
 */
function ownCosts(profiles, scales) {
  /** @type {Map<Routine, number[]>} */
  const costs = new Map();
  profiles.forEach((profile, side) => {
    for (const { routine, own } of costsOf(profile).values()) {
      const both = costs.get(routine) ?? [0, 0];
      both[side] = own * scales[side];
      if (own) costs.set(routine, both);
    }
  });
  return [...costs].map(([{ name }, [base, head]]) => ({ name, base, head, gain: head - base }))
    .sort((a, b) => Math.abs(b.gain) - Math.abs(a.gain));
}

/**
 * @param {import("./types.js").Change} change
 * @param {import("./types.js").PackedStacks[]} packed
 * @returns {{cards: HTMLElement[], find: (name: string) => void}}
 */
export function differenceOf(change, packed) {
  const profiles = unpackSides(packed);
  const wholes = [change.base_sampled_ns_per_op ?? 0, change.sampled_ns_per_op ?? 0];
  const isTimed = wholes.every(Boolean), format = isTimed ? sampledTime : percent;
  const scales = profiles.map((profile, side) => (isTimed ? wholes[side] : 1) / profile.weight);
  const perSample = profiles.map(({ weight, tallies }, side) =>
    weight * scales[side] / tallies.reduce((sum, tally) => sum + tally.samples, 0));
  const strands = profiles.flatMap((profile, side) => strandsOf(profile, scales[side], side));
  const merged = overlaid(strands), presenter = differencePresenter(perSample, format);

  const flame = new Flame(treeOf("all", merged, topDown), presenter);
  const colours = legend([["more", "costs more in head"], ["less", "costs less"],
    ["more hatched", "appeared"], ["less hatched", "vanished"], ["frame", "within sampling noise"]]);
  const modes = choice("View", ["Difference", "Bottom-up", "Side by side"], (mode) => {
    colours.hidden = mode === "Side by side";
    if (colours.hidden) flame.show(...sideBySide(strands, format));
    else flame.show(treeOf("all", merged, mode === "Bottom-up" ? bottomUp : topDown), presenter);
  });
  const search = searchBox((text) => flame.search(matcher(text)));
  const find = (/** @type {string} */ name) => {
    search.value = name;
    flame.search((other) => other === name);
    flame.element.scrollIntoView({ block: "nearest" });
  };

  const rows = ownCosts(profiles, scales), most = Math.abs(rows[0].gain);
  const functions = table([
    { heading: "Change", kind: "figure", key: (row) => row.gain, cell: ({ gain }) =>
      meter(signed(gain, format), most && Math.abs(gain) / most, gain > 0 ? "more" : "less") },
    { heading: "Base", kind: "figure", key: (row) => row.base,
      cell: (row) => (row.base ? format(row.base) : "–") },
    { heading: "Head", kind: "figure", key: (row) => row.head,
      cell: (row) => (row.head ? format(row.head) : "–") },
    { heading: "Function", kind: "name", key: (row) => row.name.toLowerCase(),
      cell: (row) => nameButton(row.name, () => find(row.name)) },
  ], rows);
  const unit = isTimed ? "CPU time per iteration" : "share of each side's samples";
  return {
    find,
    cards: [
      card(`Differential flame graph, in ${unit}`, html("div", { class: "bar" }, modes, search),
        flame.element, colours),
      card("Each function's own code", html("div", { class: "short" }, functions),
        hint("As sampled: a small change may be noise. A dash means no sample.")),
    ],
  };
}
