// One benchmark, in any version of vitest. The worker and vitest's own runner must agree on
// whether it can be timed.
"use strict";

const { inspect } = require("node:util");
const { isLazy, isPromise } = require("../../bindings/hot_path.js").internal;

/**
 * What a process does with the benchmarks that it meets.
 * @typedef {object} Mode
 * @property {() => string[] | null} wanted The names to run now, or null for all.
 * @property {(benchmark: Benchmark) => Promise<void>} run
 * @property {(name: string, error: string) => void} fail For a check after the benchmark has run.
 * @property {() => Promise<boolean>} finish Ends a file. True asks for it again.
 *
 * @typedef {object} Host
 * @property {(name: string) => Promise<any>} load Imports a module of vitest's.
 * @property {Mode} mode
 * @property {(file: any) => Place | null} placeOf Null for a file that is not wanted.
 *
 * @typedef {{file: string, project: string}} Place
 * @typedef {Place & {name: string, operation: string, scenario: string}} Label
 */

const NEVER_RUNS = "the generator or iterator that it returns has not run; "
  + "take its values inside the benchmark, as in: () => [...rows()]";

/** Gives each benchmark of a file a name of its own. */
class Labels {
  #place;
  /** @type {Map<string, number>} */
  #counts = new Map();

  /** @param {Place} place */
  constructor(place) {
    this.#place = place;
  }

  /**
   * @param {string} operation
   * @param {string} scenario
   * @returns {Label}
   */
  next(operation, scenario) {
    const plain = namePrefix(operation) + (oneLine(scenario) || "default");
    const count = (this.#counts.get(plain) ?? 0) + 1;
    this.#counts.set(plain, count);
    return { ...this.#place, name: count > 1 ? `${plain}#${count}` : plain,
      operation: oneLine(operation), scenario: oneLine(scenario) };
  }
}

/**
 * Half a surrogate pair would not survive a command line.
 * @param {string} text
 */
function oneLine(text) {
  return Buffer.from(text).toString().replace(/\p{Cc}+/gu, " ");
}

/** @param {string} operation */
function namePrefix(operation) {
  return `${oneLine(operation).replaceAll("/", ".")}/`;
}

/**
 * The names of a task and of the suites around it.
 * @param {any} task
 * @returns {string}
 */
function pathOf(task) {
  const outer = task.suite && !("filepath" in task.suite) ? pathOf(task.suite) : "";
  return [outer, task.name].filter(Boolean).join(".");
}

/**
 * Why a task does not run, or undefined.
 * @param {any} task
 * @returns {string | undefined}
 */
function skipOf(task) {
  return task.mode === "todo" ? "it is marked todo"
    : task.mode === "skip" ? "it is marked skip, or another is marked only"
      : task.suite && skipOf(task.suite);
}

/** @param {unknown} error */
function textOf(error) {
  return inspect(error).split("\n")
    .filter((line) => !/^\s+at .*(\/adapters\/vitest\/|\/node_modules\/|node:internal)/.test(line))
    .join("\n");
}

class Benchmark {
  /**
   * @param {Label} label
   * @param {string | undefined} skip
   * @param {{bench: any, task: any, fn: Function, hooks?: any}} [parts] None if it is skipped.
   */
  constructor(label, skip, parts) {
    this.label = label;
    this.skip = skip;
    this.bench = parts?.bench;
    this.task = parts?.task;
    this.fn = /** @type {Function} */ (parts?.fn);
    this.hooks = parts?.hooks ?? {};
  }

  /** With no time to fill, it may have prepared an input for each call. */
  hasFixedCalls() {
    return this.bench.time === 0 && (this.bench.warmupTime === 0 || this.bench.warmup === false);
  }

  /** Why only tinybench can time it, or undefined. */
  noLoop() {
    return this.hasFixedCalls() ? "it asks for a fixed number of calls"
      : this.bench.concurrency === "task" ? "its calls run concurrently" : undefined;
  }

  /** @param {unknown} value What it returned. */
  refusalOf(value) {
    return isLazy(value) ? NEVER_RUNS : undefined;
  }

  /**
   * Runs work between the hooks of a phase, in tinybench's order.
   * @template T
   * @param {"warmup" | "run"} phase
   * @param {() => Promise<T>} work
   */
  async within(phase, work) {
    await this.bench.setup(this.task, phase);
    // Before version 5, `setup` is the only place to add hooks.
    this.hooks = this.task.opts ?? this.hooks;
    await this.hooks.beforeAll?.call(this.task, phase);
    const result = await work();
    await this.hooks.afterAll?.call(this.task, phase);
    await this.bench.teardown(this.task, phase);
    return result;
  }

  /** Calls it once, to see what it returns. */
  probe() {
    return this.within("warmup", async () => {
      const before = this.hooks.beforeEach?.call(this.task, "warmup");
      await before;
      const returned = this.fn.call(this.task);
      const value = await returned;
      const after = this.hooks.afterEach?.call(this.task, "warmup");
      await after;
      return {
        isAsync: isPromise(returned),
        hasAsyncHooks: isPromise(before) || isPromise(after),
        timesItself: typeof value?.overriddenDuration === "number" && !this.task.opts,
        refusal: this.refusalOf(value),
      };
    });
  }
}

module.exports = { Benchmark, Labels, namePrefix, pathOf, skipOf, textOf };
