// Loaded into a Node process that profile-hot-path samples. For allocations, it runs V8's sampling
// heap profiler, and writes what that finds as notes: see docs/formats.md.
// SPDX-License-Identifier: MIT
"use strict";

const fs = require("node:fs");
const { fileURLToPath } = require("node:url");
const { setFlagsFromString } = require("node:v8");
const { isMainThread } = require("node:worker_threads");

// A process that a signal ends loses what it has not written.
const WRITE_EVERY_MS = 1000;
const MOST_FRAMES = 256;

/** @typedef {import("node:inspector").HeapProfiler.SamplingHeapProfileNode & {id: number}} Call */
/** @typedef {{head: Call, samples: {size: number, nodeId: number}[]}} Profile */

/** @type {import("node:inspector").Session} */
let session;
const path = `${process.env.HOT_PATH_MAPS}/jit-${process.pid}.notes`;
/** @type {Map<string, number>} */
const numbers = new Map();
let isSampling = false;

function start() {
  session.post("HeapProfiler.startSampling", {
    samplingInterval: Number(process.env.HOT_PATH_SAMPLE_BYTES),
    includeObjectsCollectedByMajorGC: true,
    includeObjectsCollectedByMinorGC: true,
  });
  isSampling = true;
}

/**
 * @param {string[]} rows Gets a row for a text that is new.
 * @param {string} word
 * @param {string} text
 */
function numberOf(rows, word, text) {
  if (!numbers.has(text)) {
    numbers.set(text, numbers.size + 1);
    rows.push(`${word} ${numbers.size} ${text.replace(/[\r\n]/g, " ")}`);
  }
  return numbers.get(text);
}

/**
 * V8 tells where each function starts, but not which of its lines allocated.
 * @param {string[]} rows
 * @param {Call} call
 */
function frameOf(rows, { callFrame: { functionName, scriptId, url, lineNumber } }) {
  if (!url) {
    // A script that has been collected has lost its name.
    const prefix = scriptId === "0" ? "Builtin:" : "";
    return `${numberOf(rows, "name", prefix + (functionName || "(anonymous)"))}:0:0`;
  }
  const file = url.startsWith("file:///") ? fileURLToPath(url) : url;
  const name = numberOf(rows, "name", `JS:${functionName} ${file}:${lineNumber + 1}`);
  return `${name}:${numberOf(rows, "file", file)}:0`;
}

/**
 * @param {Profile} profile
 * @param {bigint} timeNs
 */
function write(profile, timeNs) {
  /** @type {string[]} */
  const rows = [];
  /** @type {Map<number, string[]>} */
  const stacks = new Map([[profile.head.id, []]]);
  const pending = [profile.head];
  for (let call; (call = pending.pop());) {
    const callers = stacks.get(call.id)?.slice(0, MOST_FRAMES - 1) ?? [];
    for (const child of /** @type {Call[]} */ (call.children)) {
      if (!child.callFrame.url.endsWith("/hot_path_sampled.js")) {
        stacks.set(child.id, [frameOf(rows, child), ...callers]);
        pending.push(child);
      }
    }
  }
  for (const { size, nodeId } of profile.samples) {
    const stack = stacks.get(nodeId);
    if (stack) {
      rows.push(`allocation ${timeNs} ${process.pid} ${size} 0 ${stack.join(",")}`);
    }
  }
  fs.appendFileSync(path, rows.map((row) => `${row}\n`).join(""));
}

/** @param {bigint | null} timeNs When its samples count as taken; null drops them. */
function stop(timeNs) {
  if (!isSampling) {
    return;
  }
  isSampling = false;
  session.post("HeapProfiler.stopSampling", (error, result) => {
    if (!error && timeNs !== null) {
      write(/** @type {Profile} */ (result.profile), timeNs);
    }
  });
}

if (isMainThread && parseInt(process.versions.node) >= 22) {
  // The middle tier's code comes with no lines, so what it inlined would have no name.
  setFlagsFromString("--no-maglev-inlining");
}
if (isMainThread && !process.env.HOT_PATH_SAMPLE_BYTES) {
  // Only its baseline code tells which lines are a function's, and a batch may never fill.
  setFlagsFromString("--no-baseline-batch-compilation");
} else if (isMainThread) {
  // V8 would lay an inlined function's allocations to the outermost of its callers.
  setFlagsFromString("--no-turbo-inlining");
  session = new (require("node:inspector").Session)();
  session.connect();
  const timer = setInterval(() => {
    stop(process.hrtime.bigint());
    start();
  }, WRITE_EVERY_MS).unref();
  process.on("exit", () => stop(process.hrtime.bigint()));
  // A worker calls this, to sample its batches alone.
  Reflect.set(globalThis, Symbol.for("hot_path.heap"), () => {
    clearInterval(timer);
    stop(null);
    return { start, stop };
  });
  start();
}
