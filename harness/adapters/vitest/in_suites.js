// Up to version 4, a benchmark is a task of its own, which `bench()` declares.
"use strict";

const { Benchmark, Labels, pathOf, skipOf } = require("./benchmark.js");

/**
 * In vitest's order, which has inner suites first.
 * @param {any} suite
 * @returns {any[]}
 */
function tasksOf({ tasks }) {
  return [...tasks.flatMap((/** @type {any} */ task) => task.tasks ? tasksOf(task) : []),
    ...tasks.filter((/** @type {any} */ task) => task.meta?.benchmark)];
}

/** @param {import("./benchmark.js").Host} host */
async function patch({ load, mode, placeOf }) {
  // Version 4.1 calls both modules deprecated.
  const { warn } = console;
  console.warn = () => {};
  const { NodeBenchmarkRunner } = await load("runners");
  const { getBenchFn, getBenchOptions } = await load("suite");
  console.warn = warn;

  /**
   * @this {any}
   * @param {any} file
   */
  async function runFile(file) {
    const place = placeOf(file);
    if (!place) {
      return;
    }
    const { Bench, Task } = await this.importTinybench();
    do {
      const labels = new Labels(place);
      const wanted = mode.wanted();
      for (const task of tasksOf(file)) {
        const group = task.suite && !("filepath" in task.suite) ? pathOf(task.suite) : "";
        const label = group ? labels.next(group, task.name) : labels.next(task.name, "");
        const skip = skipOf(task);
        // What -t leaves out is marked as skipped too.
        if ((wanted && !wanted.includes(label.name)) || (skip && this.config.testNamePattern)) {
          continue;
        }
        const bench = new Bench(getBenchOptions(task));
        const fn = getBenchFn(task);
        await mode.run(new Benchmark(label, skip,
          { bench, task: new Task(bench, task.name, fn), fn }));
      }
    } while (await mode.finish());
  }

  Object.assign(NodeBenchmarkRunner.prototype, {
    runSuite: runFile,
    /** @param {any[]} files */
    async onBeforeRunFiles(files) {
      // vitest does not enter a file in which all is skipped.
      for (const file of files.filter((one) => one.mode === "skip")) {
        await runFile.call(this, file);
      }
    },
  });
}

module.exports = { patch };
