// Call trees for flame graphs. A call finds its children when it is first asked, so a large
// profile costs only what is drawn of it.
import { grouped } from "./dom.js";
import { hostOf } from "./stacks.js";

/** @typedef {import("./stacks.js").Stack} Stack */

/**
 * @typedef {object} Strand The samples of one stack, on their way through a tree.
 * @property {Stack} stack
 * @property {number} weight
 * @property {number} samples
 * @property {number} side 0 for base and 1 for head, in a comparison.
 * @property {number} width
 * @property {Stack[]} [path] Outermost first.
 */

/** @typedef {(strand: Strand, depth: number) => import("./stacks.js").Routine | undefined} Walk */

/** @param {Strand} strand */
export function pathOf(strand) {
  if (!strand.path) {
    strand.path = [];
    for (let at = /** @type {?Stack} */ (strand.stack); at; at = at.caller) strand.path.push(at);
    strand.path.reverse();
  }
  return strand.path;
}

// Walking up is quicker than making a path for every stack, unless the stack is deep.
const MOST_STEPS = 32;

/** @type {Walk} */
export const topDown = (strand, depth) => {
  let at = /** @type {?Stack} */ (strand.stack);
  const steps = strand.stack.depth - depth;
  if (steps < 0 || steps > MOST_STEPS) return steps < 0 ? undefined : pathOf(strand)[depth].routine;
  while (at && at.depth > depth) at = at.caller;
  return at?.routine;
};

/** It starts from real functions, so that its first row is the ranking by self. @type {Walk} */
export const bottomUp = (strand, depth) =>
  pathOf(strand)[hostOf(strand.stack).depth - depth]?.routine;

// Start-up frames are a chain in which each passes on this much. Its last frames stay in view.
const PASSED_ON = 0.995;
const LEAST_FOLDED = 3;
const UNFOLDED_END = 2;

export class Call {
  /**
   * @param {import("./stacks.js").Routine} routine With a negative id if it is no function.
   * @param {Strand[]} strands
   * @param {{walk: Walk, foldsAt: number}} rules The children of calls at that depth are folded.
   * @param {?Call} parent
   */
  constructor(routine, strands, rules, parent = null) {
    this.routine = routine;
    this.strands = strands;
    this.rules = rules;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** Its depth if nothing were folded. @type {number} */
    this.level = parent ? parent.level + 1 : 0;
    /** The chain that it stands for. @type {Call[]} */
    this.folded = [];
    this.start = 0;
    this.width = strands.reduce((sum, strand) => sum + strand.width, 0);
    /** @type {?Call[]} */
    this.found = null;
  }

  /** Widest first. @returns {Call[]} */
  get children() {
    if (this.found) return this.found;
    /** @type {Call[]} */
    const found = [];
    grouped((this.folded.at(-1) ?? this).strands, (one) =>
      this.rules.walk(one, this.level),
    ).forEach(
      (strands, routine) => routine && found.push(new Call(routine, strands, this.rules, this)),
    );
    found.sort((a, b) => b.width - a.width);
    let start = this.start;
    for (const child of found) {
      child.start = start;
      start += child.width;
    }
    this.found =
      this.depth === this.rules.foldsAt ? found.map((child) => child.withStartFolded()) : found;
    return this.found;
  }

  /** @returns {Call} */
  withStartFolded() {
    /** @type {Call[]} */
    const chain = [];
    for (
      let at = /** @type {Call} */ (this);
      at?.width >= PASSED_ON * this.width;
      [at] = at.children
    )
      chain.push(at);
    const folded = chain.slice(0, -UNFOLDED_END);
    if (folded.length < LEAST_FOLDED) return this;
    const fold = new Call(
      { id: -2, name: `${folded.length} start-up frames`, module: "", inlined: false },
      this.strands,
      this.rules,
      this.parent,
    );
    return Object.assign(fold, {
      folded,
      start: this.start,
      level: this.level + folded.length - 1,
    });
  }

  /**
   * How much of its width is of such functions. The first row of a bottom-up graph has only real
   * functions, so inlined code is a part of those.
   * @param {(routine: import("./stacks.js").Routine) => boolean} isWanted
   */
  widthOf(isWanted) {
    if (isWanted(this.routine) || this.folded.some((call) => isWanted(call.routine)))
      return this.width;
    if (this.depth !== 1 || this.rules.walk !== bottomUp) return 0;
    return this.strands.reduce((sum, { stack, width }) => {
      let at = stack;
      while (at.routine.inlined && at.caller && !isWanted(at.routine)) at = at.caller;
      return sum + (isWanted(at.routine) ? width : 0);
    }, 0);
  }

  /** The ids of the functions down to here. @returns {number[]} */
  path() {
    const ids = [];
    for (let at = /** @type {Call} */ (this); at.parent; at = at.parent)
      ids.push(
        ...(at.folded.length ? [...at.folded].reverse() : [at]).map((call) => call.routine.id),
      );
    return ids.reverse();
  }

  /**
   * Follows such a path as far as it can, though frames have been folded or inlined since.
   * @param {number[]} ids
   */
  descend(ids) {
    /** @param {Call} call @param {number} id @returns {Call | undefined} */
    const below = (call, id) =>
      call.children.find((child) =>
        [child, ...child.folded].some((one) => one.routine.id === id),
      ) ??
      call.children
        .filter((child) => child.routine.inlined || child.folded.length)
        .map((child) => below(child, id))
        .find(Boolean);
    let at = /** @type {Call} */ (this);
    /** The folded frames that the path has yet to pass. @type {Call[]} */
    let ahead = [];
    for (const id of ids) {
      const isNext = (/** @type {Call} */ call) => call.routine.id === id;
      const next = !ahead.some(isNext) && below(at, id);
      if (next) [at, ahead] = [next, next.folded];
      ahead = ahead.slice(ahead.findIndex(isNext) + 1);
    }
    return at;
  }

  /**
   * The call of a function that has most of its samples.
   * @param {import("./stacks.js").Routine} routine
   */
  find(routine) {
    const having = new Set(
      this.strands.filter((one) => pathOf(one).some((at) => at.routine === routine)),
    );
    const part = (/** @type {Call} */ call) =>
      call.strands.reduce((sum, one) => sum + (having.has(one) ? one.width : 0), 0);
    let at = /** @type {Call | undefined} */ (this);
    while (at && !at.widthOf((one) => one === routine)) {
      const parts = at.children
        .map((call) => ({ call, part: part(call) }))
        .sort((a, b) => b.part - a.part);
      at = parts[0]?.part ? parts[0].call : undefined;
    }
    return at;
  }

  /** @param {"weight" | "samples"} what */
  sum(what, side = 0) {
    return this.strands.reduce((sum, one) => sum + (one.side === side ? one[what] : 0), 0);
  }
}

/** @param {string} name @param {Strand[]} strands @param {Walk} walk */
export function treeOf(name, strands, walk, foldsAt = -1) {
  return new Call({ id: -1, name, module: "", inlined: false }, strands, { walk, foldsAt });
}

/** @param {import("./stacks.js").Profile} profile @returns {Strand[]} */
export function strandsOf(profile, scale = 1, side = 0) {
  return profile.tallies.map(({ stack, samples, weight }) => ({
    stack,
    samples,
    side,
    weight: weight * scale,
    width: weight * scale,
    path: undefined,
  }));
}
