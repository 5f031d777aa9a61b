// From version 5, a test makes its benchmarks while it runs, and then goes on with their results.
"use strict";

const fs = require("node:fs");
const { createRequire } = require("node:module");
const { pathToFileURL } = require("node:url");
const { Benchmark, Labels, namePrefix, pathOf, skipOf } = require("./benchmark.js");

const READS_TIMES = /\b(latency|throughput|period|totalTime)\b/;

/**
 * @param {any} task
 * @returns {any[]}
 */
function testsOf(task) {
  return task.tasks?.flatMap(testsOf) ?? [task];
}

/**
 * Has `after` called once a method has ended.
 * @param {any} owner
 * @param {string} name
 * @param {(this: any, ...values: any[]) => unknown} after
 */
function follow(owner, name, after) {
  const method = owner[name];
  owner[name] = async function (/** @type {unknown[]} */ ...values) {
    await method?.apply(this, values);
    await after.apply(this, values);
  };
}

/**
 * A test gets no real results, since most of its benchmarks are not timed. So they must be neither
 * judged nor saved.
 * @param {any} expect
 */
function disarmResults(expect) {
  const state = Reflect.get(globalThis, "__vitest_worker__");
  const pass = /** @this {any} */ function () {
    return { pass: !this.isNot, message: () => "" };
  };
  expect.extend({ toBeFasterThan: pass, toBeSlowerThan: pass });
  state.rpc = new Proxy(state.rpc,
    { get: (rpc, name) => name === "writeBenchmarkResult" ? async () => {} : rpc[name] });
}

/** @param {import("./benchmark.js").Host} host */
async function patch({ load, mode, placeOf }) {
  const { TestRunner, expect } = await load("index");
  const tinybench = createRequire(`${process.env.HOT_PATH_VITEST}/`).resolve("tinybench");
  const { Bench } = await import(pathToFileURL(tinybench).href);
  const [{ result: standIn }] = await new Bench({ time: 0, warmup: false })
    .add("", () => Array(100).fill(0)).run();

  /** @type {Labels} */
  let labels;
  /** @type {any} */
  let runner;
  /** @type {Map<any, string[]>} The benchmarks that each test has given to the mode. */
  const ran = new Map();
  const declared = new WeakMap();

  const { add, run } = Bench.prototype;
  Bench.prototype.add = function (/** @type {any[]} */ ...[name, fn, hooks]) {
    add.call(this, name, fn, hooks);
    declared.set(this.getTask(name), { fn, hooks });
    return this;
  };
  Bench.prototype.run = async function () {
    const test = TestRunner.getCurrentTest();
    if (!test) {
      return run.call(this);
    }
    // Its timeout is meant for vitest's brief run.
    runner._deadline?.clear();
    Object.assign(runner._deadline ?? {}, { endTime: Infinity });
    for (const task of this.tasks) {
      const benchmark = new Benchmark(labels.next(pathOf(test), task.name), undefined,
        { bench: this, task, ...declared.get(task) });
      const wanted = mode.wanted();
      if (wanted?.includes(benchmark.label.name) ?? true) {
        ran.set(test, [...ran.get(test) ?? [], benchmark.label.name]);
        await mode.run(benchmark);
      }
      // The test may check what it computed. If it throws, its own case will say so.
      if (!ran.get(test)?.includes(benchmark.label.name) || process.env.HOT_PATH_MODE === "list") {
        await benchmark.probe().catch(() => {});
      }
      Object.defineProperty(task, "result", { value: standIn });
    }
    return this.tasks;
  };

  /** @param {any} test */
  function wantedOf(test) {
    return mode.wanted()?.filter((name) => name.startsWith(namePrefix(pathOf(test))));
  }

  /** @param {any} suite */
  function beginSuite(suite) {
    const place = "filepath" in suite && placeOf(suite);
    labels = place ? new Labels(place) : labels;
  }

  /** @param {any} test */
  function endTest(test) {
    const error = test.result?.errors?.[0];
    const names = ran.get(test) ?? wantedOf(test);
    if (!error || !names) {
      return;
    }
    if (!ran.has(test) || !READS_TIMES.test(fs.readFileSync(test.file.filepath, "utf8"))) {
      names.forEach((name) => mode.fail(name, `${error.name}: ${error.message}`));
    }
    Object.assign(test.result, { state: "pass", errors: undefined });
  }

  /** @param {any} suite */
  async function endSuite(suite) {
    if (!("filepath" in suite && placeOf(suite))) {
      return;
    }
    // What -t leaves out is marked as skipped too.
    const listsSkipped = !mode.wanted() && !runner.config.testNamePattern;
    for (const test of testsOf(suite).filter((one) => listsSkipped && !ran.has(one))) {
      const skip = test.result?.note ?? skipOf(test);
      if (skip) {
        await mode.run(new Benchmark(labels.next(pathOf(test), "(unlisted)"), skip));
      }
    }
    await mode.finish();
  }

  follow(TestRunner.prototype, "onBeforeRunFiles", function (files) {
    // vitest has wrapped some of its methods by now, so the class's no longer count.
    if (runner !== this) {
      runner = this;
      runner.config.benchmark.provider = undefined;
      follow(runner, "onBeforeRunSuite", beginSuite);
      follow(runner, "onAfterRunTask", endTest);
      follow(runner, "onAfterRunSuite", endSuite);
    }
    disarmResults(expect);
    for (const test of files.flatMap(testsOf)) {
      const isWanted = placeOf(test.file) && wantedOf(test)?.length !== 0;
      Object.assign(test, { retry: 0, repeats: 0 }, isWanted ? {} : { mode: "skip" });
    }
  });
}

module.exports = { patch };
