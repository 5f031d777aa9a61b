// Call trees for flame graphs. A call finds its children when it is first asked, so a large
// profile costs only what is drawn of it.
import { grouped } from "./dom.js";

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

/** @type {Walk} */
export const bottomUp = (strand, depth) => {
  const path = pathOf(strand);
  return path[path.length - 1 - depth]?.routine;
};

export class Call {
  /**
   * @param {import("./stacks.js").Routine} routine
   * @param {Strand[]} strands
   * @param {Walk} walk
   * @param {?Call} parent
   */
  constructor(routine, strands, walk, parent = null) {
    this.routine = routine;
    this.strands = strands;
    this.walk = walk;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.start = 0;
    this.width = strands.reduce((sum, strand) => sum + strand.width, 0);
    /** @type {?Call[]} */
    this.found = null;
  }

  /** Widest first. @returns {Call[]} */
  get children() {
    if (this.found) return this.found;
    const found = this.found = /** @type {Call[]} */ ([]);
    grouped(this.strands, (one) => this.walk(one, this.depth)).forEach((strands, routine) => {
      if (routine) found.push(new Call(routine, strands, this.walk, this));
    });
    this.found.sort((a, b) => b.width - a.width);
    let start = this.start;
    for (const child of this.found) {
      child.start = start;
      start += child.width;
    }
    return this.found;
  }

  /** @param {"weight" | "samples"} what */
  sum(what, side = 0) {
    return this.strands.reduce((sum, one) => sum + (one.side === side ? one[what] : 0), 0);
  }
}

/** @param {string} name @param {Strand[]} strands @param {Walk} walk */
export function treeOf(name, strands, walk) {
  return new Call({ id: -1, name, module: "", inlined: false }, strands, walk);
}

/** @param {import("./stacks.js").Profile} profile @returns {Strand[]} */
export function strandsOf(profile, scale = 1, side = 0) {
  return profile.tallies.map(({ stack, samples, weight }) =>
    ({ stack, samples, side, weight: weight * scale, width: weight * scale, path: undefined }));
}
