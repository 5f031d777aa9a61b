// A profile's stacks, unpacked.

/**
 * @typedef {object} Routine A function. Its inlined copies are a routine of their own.
 * @property {number} id
 * @property {string} name
 * @property {string} module
 * @property {boolean} inlined
 * @property {?string} [file] Of one of its frames.
 *
 * @typedef {object} Stack
 * @property {number} id Higher than its caller's.
 * @property {?Stack} caller
 * @property {number} depth How many callers it has.
 * @property {Routine} routine
 * @property {?string} file
 * @property {number} line
 *
 * @typedef {{stack: Stack, thread: number, samples: number, weight: number}} Tally
 * @typedef {{name: string, tid: number, weight: number, index: number}} Thread
 * @typedef {{stacks: Stack[], tallies: Tally[], threads: Thread[], weight: number}} Profile
 */

/**
 * @template T
 * @param {string} text
 * @param {number} columns At most four.
 * @param {(a: number, b: number, c: number, d: number, index: number) => T} make
 */
function unpackRows(text, columns, make) {
  /** @type {number[]} */
  const numbers = JSON.parse(`[${text.split(" ").join(",")}]`);
  const rows = [];
  // An array for each row would double the time that a large page takes here.
  for (let at = 0; at < numbers.length; at += columns)
    rows.push(make(numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3], rows.length));
  return rows;
}

/**
 * @param {import("./types.js").PackedStacks} packed
 * @param {boolean} withInlined Otherwise inlined code is part of the line that calls it.
 * @returns {Profile}
 */
export function unpack(packed, withInlined) {
  const { texts } = packed;
  /** @type {Routine[]} */
  const real = unpackRows(packed.functions, 3, (name, module, _c, _d, index) => ({
    id: 2 * index + 1,
    name: texts[name],
    module: texts[module],
    inlined: false,
    file: null,
  }));
  /** @type {Routine[]} */
  const copies = new Array(real.length);
  const inlinedCopy = (/** @type {number} */ index) =>
    (copies[index] ??= { ...real[index], id: real[index].id + 1, inlined: true });
  const frames = unpackRows(packed.frames, 4, (index, file, line, inlined) => ({
    routine: inlined ? inlinedCopy(index) : real[index],
    file: file ? texts[file - 1] : null,
    line,
  }));
  for (const { routine, file } of frames) routine.file ??= file;

  const nowhere = { id: 0, name: "[no stack]", module: "", inlined: false };
  /** @type {Stack[]} */
  const stacks = [{ id: 0, caller: null, depth: 0, routine: nowhere, file: null, line: 0 }];
  const ofNode = [stacks[0]];
  unpackRows(packed.nodes, 2, (parent, frame) => {
    const { routine, file, line } = frames[frame];
    const caller = parent ? ofNode[parent] : null;
    if (caller && routine.inlined && !withInlined) return ofNode.push(caller);
    stacks.push({
      id: stacks.length,
      caller,
      depth: caller ? caller.depth + 1 : 0,
      routine,
      file,
      line,
    });
    return ofNode.push(stacks[stacks.length - 1]);
  });

  const threads = unpackRows(packed.threads, 3, (_pid, tid, name, _d, index) => ({
    name: texts[name],
    tid: tid | 0,
    weight: 0,
    index,
  }));
  const tallies = unpackRows(packed.tallies, 4, (thread, node, samples, weight) => ({
    stack: ofNode[node],
    thread,
    samples,
    weight,
  })).filter((tally) => tally.weight > 0);
  for (const tally of tallies) threads[tally.thread].weight += tally.weight;
  return { stacks, tallies, threads, weight: weightOf(tallies) };
}

/** @param {{weight: number}[]} parts */
export function weightOf(parts) {
  return parts.reduce((sum, part) => sum + part.weight, 0);
}

/**
 * The weight of the stacks that have a matching function anywhere.
 * @param {Profile} profile
 * @param {Set<Routine>} matches
 */
export function matchingWeight(profile, matches) {
  const found = new Uint8Array(profile.stacks.length);
  for (const { id, caller, routine } of profile.stacks)
    found[id] = Number((caller && found[caller.id]) || matches.has(routine));
  return weightOf(profile.tallies.filter((tally) => found[tally.stack.id]));
}

/**
 * For each key, the weight of the stacks that have it. Recursion counts once.
 * @template K
 * @param {Profile} profile
 * @param {(stack: Stack) => K | null | false | undefined} keyOf Asked of every frame.
 */
export function totalsBy(profile, keyOf) {
  /** @type {Map<K, {key: K, weight: number, last: ?Tally}>} */
  const totals = new Map();
  const ofStack = profile.stacks.map((stack) => {
    const key = keyOf(stack);
    if (!key) return null;
    let total = totals.get(key);
    if (!total) totals.set(key, (total = { key, weight: 0, last: null }));
    return total;
  });
  for (const tally of totals.size ? profile.tallies : []) {
    for (let at = /** @type {?Stack} */ (tally.stack); at; at = at.caller) {
      const total = ofStack[at.id];
      if (!total || total.last === tally) continue;
      total.weight += tally.weight;
      total.last = tally;
    }
  }
  return [...totals.values()].filter((one) => one.weight);
}

/**
 * The frame of the real function that this one was compiled into, or itself.
 * @param {Stack} stack
 */
export function hostOf(stack) {
  let host = stack;
  while (host.routine.inlined && host.caller) host = host.caller;
  return host;
}

/**
 * As in perf, `self` has the code that was inlined into a real function; `own` does not.
 * @typedef {{routine: Routine, own: number, self: number, total: number}} Cost
 * @param {Profile} profile
 * @returns {Map<Routine, Cost>}
 */
export function costsOf(profile) {
  const costs = new Map(
    totalsBy(profile, (stack) => stack.routine).map(({ key, weight }) => [
      key,
      { routine: key, own: 0, self: 0, total: weight },
    ]),
  );
  const costOf = (/** @type {Stack} */ stack) => /** @type {Cost} */ (costs.get(stack.routine));
  for (const { stack, weight } of profile.tallies) {
    costOf(stack).own += weight;
    costOf(stack).self += weight;
    const host = hostOf(stack);
    if (host.routine !== stack.routine) costOf(host).self += weight;
  }
  return costs;
}
