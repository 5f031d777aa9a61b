// Runs a benchmark's function in the binding's loop, for the runner.
"use strict";

const fs = require("node:fs");
const { setImmediate: nextTurn } = require("node:timers/promises");
const { isMainThread } = require("node:worker_threads");
const { Context, Pipes } = require("../../bindings/hot_path.js").internal;
const { textOf } = require("./benchmark.js");

/** @typedef {import("./benchmark.js").Benchmark} Benchmark */

/**
 * @param {InstanceType<typeof Context>} c
 * @param {Benchmark} benchmark
 * @param {{isAsync: boolean, hasAsyncHooks: boolean}} kind
 */
async function loop(c, { fn, task, hooks }, { isAsync, hasAsyncHooks }) {
  const call = fn.bind(task);
  if (!hooks.beforeEach && !hooks.afterEach) {
    return isAsync ? c.measureAsync(call) : c.measure(call);
  }
  // One pause holds the end of a call and the start of the next.
  let hasBegun = false;
  const end = () => hasBegun ? hooks.afterEach?.call(task, "run") : undefined;
  const begin = () => {
    hasBegun = true;
    return hooks.beforeEach?.call(task, "run");
  };
  const between = () => {
    end();
    begin();
  };
  const body = hasAsyncHooks
    ? () => c.untimed(() => Promise.resolve(end()).then(begin)).then(() => call())
    : () => {
      c.untimed(between);
      return call();
    };
  await (isAsync || hasAsyncHooks ? c.measureAsync(body) : c.measure(body));
  return end();
}

/**
 * @param {typeof process.exit} exit Node's own.
 * @param {boolean} canRepeat Whether the file's benchmarks can be gone through again.
 * @returns {import("./benchmark.js").Mode}
 */
function open(exit, canRepeat) {
  process.exit = exit;
  const folder = process.env.HOT_PATH_PIPE_FOLDER;
  const pipes = new Pipes(`${fs.openSync(`${folder}/3`, "r")},${fs.openSync(`${folder}/4`, "w")}`);
  let name = String(process.env.HOT_PATH_BENCHMARK);
  /** @type {InstanceType<typeof Context> | undefined} */
  let c;
  /** @param {unknown} error */
  const fail = (error) => pipes.quit("fail", textOf(error));

  return {
    wanted: () => [name],
    async run(benchmark) {
      if (!process.listeners("uncaughtException").includes(fail)) {
        process.prependListener("uncaughtException", fail);
        process.prependListener("unhandledRejection", fail);
      }
      const context = c = new Context(pipes, [`pid=${process.pid}`, `stays=${Number(canRepeat)}`]);
      if (process.env.HOT_PATH_SAMPLE_BYTES && !isMainThread) {
        pipes.quit("fail", "allocations cannot be sampled in a thread; add --pool=forks to `run`");
      }
      try {
        const kind = benchmark.skip ? pipes.quit("skip", benchmark.skip) : await benchmark.probe();
        if (kind.refusal || kind.timesItself) {
          pipes.quit("skip", kind.refusal ?? "it gives its own duration");
        }
        await benchmark.within("run", () => loop(context, benchmark, kind));
      } catch (error) {
        fail(error);
      }
    },
    fail: (_, text) => pipes.quit(c ? "wrong" : "fail", text),
    async finish() {
      if (!c) {
        return pipes.quit("fail", `its file did not reach "${name}" this time`);
      }
      // Node reports a promise that was rejected unseen only once its event loop turns.
      await nextTurn();
      pipes.send("end");
      const [order, key] = c.stays ? pipes.receive() : [];
      if (order !== "next") {
        return false;
      }
      [name, c] = [decodeURIComponent(key), undefined];
      pipes.send("hot-path 1");
      return true;
    },
  };
}

module.exports = { open };
