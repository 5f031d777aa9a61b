// Has tinybench time the benchmarks, as it does under vitest, and reports its figures.
"use strict";

const fs = require("node:fs");
const { textOf } = require("./benchmark.js");
const { addRecord } = require("./records.js");

const WARM_UP_MS = 100;
// tinybench reads its clock around every call, which takes tens of nanoseconds. So a call that is
// shorter than this is timed in runs.
const SHORT_NS = 250;
const CALLS_IN_A_RUN = 200;

// Taken now, since fake timers may replace it.
const clockNs = process.hrtime.bigint;
const { HOT_PATH_REQUEST = "", HOT_PATH_SPAN } = process.env;
const [seconds, ...names] = fs.readFileSync(HOT_PATH_REQUEST, "utf8").split("\0").slice(0, -1);

/** @typedef {import("./benchmark.js").Benchmark} Benchmark */

/**
 * Compiled for each benchmark, so that V8 sees only one function in it.
 * @param {Benchmark} benchmark
 * @param {boolean} isAsync
 */
function inRuns({ fn, task, label }, isAsync) {
  return new Function("call", "kept", `// ${encodeURIComponent(label.name)}
    return ${isAsync ? "async " : ""}function run_of_calls() {
      for (let left = ${CALLS_IN_A_RUN}; left > 0; left--) {
        kept[0] = ${isAsync ? "await " : ""}call();
      }
    }`)(fn.bind(task), [null]);
}

/**
 * @param {Benchmark} benchmark
 * @param {Function} fn
 * @param {number} calls Of the benchmark, in one of `fn`.
 */
async function time({ bench, task: declared, hooks }, fn, calls) {
  const task = new declared.constructor(bench, declared.name, fn, hooks);
  const { setup, teardown } = bench;
  // tinybench works out its statistics after the teardown.
  const span = { from: 0n, to: 0n };
  bench.setup = async (/** @type {unknown[]} */ ...values) => {
    await setup.apply(bench, values);
    span.from = clockNs();
  };
  bench.teardown = (/** @type {unknown[]} */ ...values) => {
    span.to = clockNs();
    return teardown.apply(bench, values);
  };
  try {
    if (bench.warmup !== false) {
      await task.warmup();
    }
    await task.run();
  } finally {
    Object.assign(bench, { setup, teardown });
  }
  const { result, runs } = task;
  if ("error" in result) {
    throw result.error;
  }
  if (HOT_PATH_SPAN) {
    fs.writeFileSync(HOT_PATH_SPAN, `${span.from} ${span.to}\n`);
  }
  const { mean, p75 } = result.latency ?? result;
  // A busy machine moves the mean, but few of the calls.
  return { ns_per_op: mean * 1e6 / calls, iterations: runs * calls, isShort: p75 * 1e6 < SHORT_NS };
}

/** @param {Benchmark} benchmark */
async function measure(benchmark) {
  const { bench, fn } = benchmark;
  if (benchmark.hasFixedCalls()) {
    // A call of our own could use up an input, so the last of tinybench's is looked at.
    let last;
    const figures = await time(benchmark, /** @this {unknown} */ function () {
      return (last = fn.call(this));
    }, 1);
    const skip = benchmark.refusalOf(await last);
    return skip ? { skip } : figures;
  }
  const { refusal, isAsync, timesItself } = await benchmark.probe();
  if (refusal) {
    return { skip: refusal };
  }
  const { time: theirs, warmupTime } = bench;
  Object.assign(bench, { time: Number(seconds) * 1000, iterations: 1, warmupTime: WARM_UP_MS,
    warmupIterations: 1, warmup: true });
  try {
    const single = await time(benchmark, fn, 1);
    const { beforeEach, afterEach } = benchmark.hooks;
    return !single.isShort || beforeEach || afterEach || timesItself || benchmark.noLoop() ? single
      : await time(benchmark, inRuns(benchmark, isAsync), CALLS_IN_A_RUN);
  } finally {
    // From version 5, the benchmarks of a comparison share it.
    Object.assign(bench, { time: theirs, warmupTime });
  }
}

/** @type {import("./benchmark.js").Mode} */
module.exports = {
  wanted: () => names.length ? names : null,
  async run(benchmark) {
    const { label: { name }, skip } = benchmark;
    addRecord({ name, ...skip ? { skip }
      : await measure(benchmark).catch((error) => ({ failure: textOf(error) })) });
  },
  // The later entry counts.
  fail: (name, failure) => addRecord({ name, failure }),
  finish: async () => false,
};
