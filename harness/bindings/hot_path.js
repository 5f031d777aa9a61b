// All that a Node worker of profile-hot-path needs. docs/workers.md describes it.
// SPDX-License-Identifier: MIT
//
//   const hotPath = require("hot_path");
//
//   hotPath.main({
//     parse_json(c) {                                       // the operation "parse-json"
//       const text = c.input().toString();
//       const people = c.measure(() => JSON.parse(text));   // only this is measured
//       c.check(people.length === c.integer("records"), "lost records");
//       c.result(JSON.stringify(people));
//     },
//   });
"use strict";

const fs = require("node:fs");
const { inspect, types } = require("node:util");
const { getHeapCodeStatistics } = require("node:v8");
const { runInThisContext } = require("node:vm");

// Both keep a line under the protocol's 64 KiB.
const MESSAGE_END_CHARS = 4000;
const RESULT_LINE_BYTES = 16384;

// Three quarters of what the runner's warm-up waits for.
const QUIET_NS = 150_000_000n;
const QUIET_BATCHES = 26;
const LONGEST_QUIET_NS = 1_500_000_000n;
// The time between two looks at the code, as a multiple of what one takes.
const CODE_LOOK_SPACING = 4n;

// Taken now, since a library of fake timers may replace it.
const clockNs = process.hrtime.bigint;

// The compiler cannot know that both indexes are 0, so it must really store and load.
/** @type {unknown[]} */
const cells = [null, null];
const zeros = new Int32Array(2);

/**
 * The compiler must assume that the value is read.
 * @param {unknown} value
 */
function keep(value) {
  cells[zeros[0]] = value;
}

/**
 * Gives the value back, as one that the compiler knows nothing of.
 * @template T
 * @param {T} value
 * @returns {T}
 */
function hide(value) {
  cells[zeros[0]] = value;
  return /** @type {T} */ (cells[zeros[1]]);
}

/**
 * A function of its own, so that V8 compiles the loop with nothing but the body in it. Code that
 * V8 inlines counts as the loop's, so it is named after the operation.
 * @param {string} operation
 * @returns {(body: () => unknown, iterations: number, kept: unknown[]) => void}
 */
function compileLoop(operation) {
  const name = `measure_${operation.replace(/\W/g, "_")}`;
  return runInThisContext(`(function ${name}(body, iterations, kept) {
    for (let left = iterations; left > 0; left--) {
      kept[1] = body();
    }
  })`, { filename: "hot_path" });
}

const schedstatPath = "/proc/thread-self/schedstat";
const schedstat = fs.existsSync(schedstatPath) ? fs.openSync(schedstatPath, "r") : null;
const schedstatText = Buffer.alloc(96);

/** This thread's time in the run queue, which is the file's second number; or NaN. */
function waitedNs() {
  const size = schedstat === null ? 0 : fs.readSync(schedstat, schedstatText, 0, 96, 0);
  return Number(schedstatText.toString("latin1", 0, size).split(" ")[1]);
}

/**
 * Only in a profile of allocations: see hot_path_sampled.js.
 * @type {{start: () => void, stop: (timeNs: bigint) => void} | undefined}
 */
const heapSampler = Reflect.get(globalThis, Symbol.for("hot_path.heap"))?.();

function doNothing() {}

/** @param {any} value */
function isPromise(value) {
  return typeof value?.then === "function";
}

/**
 * An iterator, plain or asynchronous, does its work only when its values are taken.
 * @param {any} value
 */
function isLazy(value) {
  return typeof value?.next === "function"
    && typeof (value[Symbol.iterator] ?? value[Symbol.asyncIterator]) === "function";
}

/**
 * The bytes of a word from the runner.
 * @param {string} word
 */
function unescapeWord(word) {
  const bytes = word.replace(/%(..)/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return Buffer.from(bytes, "latin1");
}

// Node itself keeps children from inheriting the pipes.
class Pipes {
  /** @type {number} */
  #incoming;
  /** @type {number} */
  #outgoing;
  #chunk = Buffer.alloc(4096);
  #unread = "";

  /** @param {string} names */
  constructor(names) {
    [this.#incoming, this.#outgoing] = names.split(",").map(Number);
  }

  receive() {
    let end;
    while ((end = this.#unread.indexOf("\n")) < 0) {
      const size = Pipes.#transfer(() => fs.readSync(this.#incoming, this.#chunk));
      this.#unread += this.#chunk.toString("latin1", 0, size);
    }
    const words = this.#unread.slice(0, end).split(" ");
    this.#unread = this.#unread.slice(end + 1);
    return words;
  }

  /** @param {string} line */
  send(line) {
    const bytes = Buffer.from(line + "\n");
    for (let sent = 0; sent < bytes.length;) {
      sent += Pipes.#transfer(() => fs.writeSync(this.#outgoing, bytes, sent));
    }
  }

  /**
   * @param {"fail" | "wrong" | "skip"} word
   * @param {string} message
   * @returns {never}
   */
  quit(word, message) {
    const shown = message.length <= 2 * MESSAGE_END_CHARS ? message
      : `${message.slice(0, MESSAGE_END_CHARS)}\n...\n${message.slice(-MESSAGE_END_CHARS)}`;
    this.send(`${word} ${shown.replace(/[%\n\0]/g, encodeURIComponent)}`);
    process.exit(1);
  }

  /**
   * Reads or writes some bytes, and exits if the runner has gone.
   * @param {() => number} call
   * @returns {number}
   */
  static #transfer(call) {
    for (;;) {
      try {
        return call() || process.exit(1);
      } catch (error) {
        if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EINTR") {
          process.exit(1);
        }
      }
    }
  }
}

/**
 * Tells the runner's warm-up that V8 is still compiling. V8 walks its whole heap to say so, which
 * would disturb the timed batches. So this ends for good just before the shortest warm-up can.
 */
class CodeWatch {
  #bytes = 0;
  #grewNs = 0n;
  #nextLookNs = 0n;
  #quietBatches = 0;
  #isOver = false;

  hasGrown() {
    const startNs = clockNs();
    this.#quietBatches++;
    if (this.#isOver || startNs < this.#nextLookNs) {
      return false;
    }
    const before = this.#bytes;
    this.#bytes = getHeapCodeStatistics().code_and_metadata_size;
    const endNs = clockNs();
    this.#nextLookNs = endNs + CODE_LOOK_SPACING * (endNs - startNs);
    if (this.#bytes > before) {
      this.#grewNs = endNs;
      this.#quietBatches = 0;
      return true;
    }
    const quietNs = endNs - this.#grewNs;
    this.#isOver = quietNs > LONGEST_QUIET_NS
      || (quietNs > QUIET_NS && this.#quietBatches > QUIET_BATCHES);
    return false;
  }
}

/** Adds up the timed stretches of a batch. */
class Meter {
  #pipes;
  #isRunning = false;
  #isTracing = false;
  #batchStartNs = 0n;
  #startNs = 0n;
  #startWaitNs = 0;
  #elapsedNs = 0n;
  #waitNs = 0;
  #pauses = 0;
  #depth = 0;
  #code = new CodeWatch();

  /** @param {Pipes} pipes */
  constructor(pipes) {
    this.#pipes = pipes;
  }

  /** @param {boolean} isTracing */
  startBatch(isTracing) {
    this.#isRunning = true;
    this.#isTracing = isTracing;
    this.#elapsedNs = 0n;
    this.#waitNs = this.#pauses = 0;
    if (isTracing) {
      heapSampler?.start();
    }
    this.#startStretch();
    this.#batchStartNs = this.#startNs;
  }

  /** The line that reports it. */
  endBatch() {
    const wholeNs = this.#endStretch() - this.#batchStartNs;
    if (this.#depth) {
      this.#pipes.quit("fail", "an iteration ended before its untimed work; await c.untimed()");
    }
    this.#isRunning = false;
    if (heapSampler && this.#pauses) {
      this.#pipes.quit("fail", "V8's heap profiler cannot leave out untimed work");
    }
    heapSampler?.stop(this.#batchStartNs);
    return `done ${this.#elapsedNs}${this.#waitNs >= 0 ? ` waited=${this.#waitNs}` : ""}`
      + ` pauses=${this.#pauses} untimed=${wholeNs - this.#elapsedNs}`
      + (this.#code.hasGrown() ? " compiled=1" : "");
  }

  pause() {
    if (this.#isRunning && this.#depth++ === 0) {
      this.#endStretch();
      this.#pauses++;
    }
  }

  resume() {
    if (this.#depth && --this.#depth === 0) {
      this.#startStretch();
    }
  }

  #startStretch() {
    this.#startWaitNs = waitedNs();
    this.#startNs = clockNs();
  }

  #endStretch() {
    const endNs = clockNs();
    this.#waitNs += waitedNs() - this.#startWaitNs;
    this.#elapsedNs += endNs - this.#startNs;
    if (this.#isTracing) {
      this.#pipes.send(`timed ${this.#startNs} ${endNs}`);
    }
    return endNs;
  }
}

/** The running case. A parameter that is missing, or of another type, fails the run. */
class Context {
  #pipes;
  #meter;
  #operation = "";
  /** @type {Map<string, {type: string, text: string}>} */
  #params = new Map();
  /** @type {Buffer | undefined} */
  #inputPath;
  /** @type {Buffer | undefined} */
  #input;
  #wantsResult = false;
  /** @type {"before" | "inside" | "after"} */
  #place = "before";
  #readyKeys;
  /** Whether the runner may have another case for this process. Only for an adapter. */
  stays = false;

  /**
   * @param {Pipes} pipes
   * @param {string[]} readyKeys
   */
  constructor(pipes, readyKeys = []) {
    this.#pipes = pipes;
    this.#readyKeys = heapSampler ? [...readyKeys, "traces=1"] : readyKeys;
    this.#meter = new Meter(pipes);
    for (let line; (line = pipes.receive())[0] !== "start";) {
      const words = line.slice(1).map(unescapeWord);
      if (line[0] === "operation") {
        this.#operation = String(words[0]);
      } else if (line[0] === "param") {
        this.#params.set(String(words[0]), { type: String(words[1]), text: String(words[2]) });
      } else if (line[0] === "input") {
        this.#inputPath = words[0];
      } else if (line[0] === "want-result") {
        this.#wantsResult = true;
      } else if (line[0] === "stay") {
        this.stays = readyKeys.includes("stays=1");
      }
    }
  }

  /**
   * A parameter of at most 64 bits. A boolean is 0 or 1.
   * @param {string} name
   */
  bigint(name) {
    const { type, text } = this.#param(name);
    if (type === "boolean") {
      return BigInt(text === "true");
    }
    // Lua's 2^10 is the number 1024.0.
    const digits = type !== "string" && /^(-?\d+)(\.0*)?$/.exec(text)?.[1];
    return digits && BigInt.asIntN(64, BigInt(digits)) === BigInt(digits) ? BigInt(digits)
      : this.#refuse(name, "an integer");
  }

  /**
   * The same as a number, if one can hold it exactly.
   * @param {string} name
   */
  integer(name) {
    const value = Number(this.bigint(name));
    return Number.isSafeInteger(value) ? value
      : this.#refuse(name, "a safe integer; read it with bigint()");
  }

  /** @param {string} name */
  number(name) {
    const { type, text } = this.#param(name);
    return type === "integer" || type === "number" ? Number(text) : this.#refuse(name, "a number");
  }

  /** @param {string} name */
  boolean(name) {
    const { type, text } = this.#param(name);
    return type === "boolean" ? text === "true" : this.#refuse(name, "a boolean");
  }

  /**
   * A parameter of any type, as text.
   * @param {string} name
   */
  string(name) {
    return this.#param(name).text;
  }

  /** @returns {Buffer} */
  input() {
    return this.#input ??= fs.readFileSync(this.#inputPath
      ?? this.#fail("the operation asks for an input, and the scenario has none"));
  }

  /**
   * The measured loop, which an operation reaches once. It keeps what the body returns.
   * @template T
   * @param {() => T} body
   * @returns {T} What the last iteration returned.
   */
  measure(body) {
    const advice = "the body is asynchronous, so its work would go untimed; "
      + "use: await c.measureAsync(body)";
    if (types.isAsyncFunction(body)) {
      this.#fail(advice);
    }
    const runBatch = compileLoop(this.#operation);
    this.#enter(body);
    for (let iterations; (iterations = this.#nextOrder()) !== null;) {
      runBatch(body, iterations, cells);
      const report = this.#meter.endBatch();
      if (isPromise(cells[1])) {
        this.#fail(advice);
      }
      this.#endBatch(report);
    }
    return /** @type {T} */ (cells[1]);
  }

  /**
   * The same, for a body that returns a promise. Each iteration waits for it.
   * @template T
   * @param {() => T | PromiseLike<T>} body
   * @returns {Promise<T>}
   */
  async measureAsync(body) {
    this.#enter(body);
    for (let iterations; (iterations = this.#nextOrder()) !== null;) {
      for (let left = iterations; left > 0; left--) {
        cells[1] = await body();
      }
      this.#endBatch(this.#meter.endBatch());
    }
    return /** @type {T} */ (cells[1]);
  }

  /**
   * Runs work inside the loop that is not measured, and gives what it returns. If that is a
   * promise, the pause lasts until it settles.
   * @template T
   * @param {() => T} work
   * @returns {T}
   */
  untimed(work) {
    this.#meter.pause();
    let isPending = false;
    try {
      const made = work();
      isPending = isPromise(made);
      return isPending
        ? /** @type {T} */ (Promise.resolve(made).finally(() => this.#meter.resume())) : made;
    } finally {
      if (!isPending) {
        this.#meter.resume();
      }
    }
  }

  /**
   * Fails the run with the message, unless the condition holds.
   * @param {unknown} holds
   * @param {string} message
   */
  check(holds, message) {
    if (isPromise(holds)) {
      this.#fail(`the condition of the check "${message}" is a promise; await it`);
    }
    if (!holds) {
      this.#pipes.quit("wrong", String(message));
    }
  }

  /**
   * Adds bytes, or text as UTF-8, to the answer that must agree between builds.
   * @param {ArrayBufferView | string} answer
   */
  result(answer) {
    if (this.#place === "inside") {
      this.#fail("a result was given inside the loop; give it after the loop");
    }
    if (typeof answer !== "string" && !ArrayBuffer.isView(answer)) {
      throw new TypeError(`a result is a string, a Buffer or a typed array: ${inspect(answer)}`);
    }
    const bytes = typeof answer === "string" ? Buffer.from(answer)
      : Buffer.from(answer.buffer, answer.byteOffset, answer.byteLength);
    const size = this.#wantsResult ? bytes.length : 0;
    for (let start = 0; start === 0 || start < size; start += RESULT_LINE_BYTES) {
      const end = Math.min(size, start + RESULT_LINE_BYTES);
      this.#pipes.send(`result ${bytes.toString("hex", start, end)}`);
    }
  }

  /**
   * @param {string} message
   * @returns {never}
   */
  #fail(message) {
    return this.#pipes.quit("fail", message);
  }

  /** @param {string} name */
  #param(name) {
    return this.#params.get(name) ?? this.#fail(`the scenario has no parameter "${name}"`);
  }

  /**
   * @param {string} name
   * @param {string} wanted
   * @returns {never}
   */
  #refuse(name, wanted) {
    const { type, text } = this.#param(name);
    return this.#fail(`the parameter "${name}" is the ${type} ${text}, not ${wanted}`);
  }

  /** @param {string} report */
  #endBatch(report) {
    if (isLazy(cells[1])) {
      this.#fail("the body returns a generator or a lazy iterator, so its work would never run; "
        + "take its values inside the body, as in: () => [...rows()]");
    }
    this.#pipes.send(report);
  }

  /** @param {unknown} body */
  #enter(body) {
    if (this.#place !== "before") {
      this.#fail("the loop was reached twice; an operation has one loop");
    }
    if (typeof body !== "function" || types.isGeneratorFunction(body)) {
      this.#fail(`the body of the loop must be a function that does the work: ${inspect(body)}`);
    }
    this.#place = "inside";
    this.#pipes.send(["ready", ...this.#readyKeys].join(" "));
  }

  /** Starts the next batch and gives its size, or null for no more. */
  #nextOrder() {
    const [word, digits] = this.#pipes.receive();
    if (!["run", "trace", "pause"].includes(word)) {
      this.#place = "after";
      return null;
    }
    let count = Number(digits);
    this.#meter.startBatch(word === "trace");
    for (; word === "pause" && count > 0; count--) {
      this.untimed(doNothing);
    }
    return count;
  }

  /**
   * @param {Pipes} pipes
   * @param {Record<string, Operation>} operations
   */
  static async serve(pipes, operations) {
    const c = new Context(pipes);
    const names = Object.keys(operations);
    const name = names.find((known) => known === c.#operation)
      ?? names.find((known) => known.replaceAll("_", "-") === c.#operation.replaceAll("_", "-"))
      ?? c.#fail(`it has no operation "${c.#operation}", only: ${names.join(", ")}`);
    /** @param {unknown} error */
    const report = (error) => c.#fail(types.isNativeError(error) ? inspect(error)
      : `the operation threw ${inspect(error)}`);
    process.on("uncaughtException", report);
    process.on("unhandledRejection", report);
    process.on("beforeExit", () => c.#fail("the operation awaits a promise that never settles"));
    try {
      await operations[name](c);
    } catch (error) {
      report(error);
    }
    if (c.#place === "before") {
      c.#fail("the operation returned without reaching the loop");
    }
    if (c.#place === "inside") {
      c.#fail("the operation left the loop early (a caught exception, or a missing await)");
    }
    // Node reports a promise that was rejected unseen only once its event loop turns.
    await new Promise(setImmediate);
    pipes.send("end");
    process.exit(0);
  }
}

/** @typedef {(c: Context) => unknown} Operation */

/**
 * Runs the operation that the runner asks for, plain or async, and exits.
 * An underscore in a name matches a hyphen.
 * @param {Record<string, Operation>} operations
 */
function main(operations) {
  const names = process.env.HOT_PATH_PIPES ?? "";
  if (!names.includes(",")) {
    console.error(["This is a worker: profile-hot-path runs it. Its operations are:",
      ...Object.keys(operations)].join("\n  "));
    process.exit(1);
  }
  const pipes = new Pipes(names);
  pipes.send("hot-path 1");
  Context.serve(pipes, operations);
}

// The adapter for vitest, whose process is not its own, needs the parts.
module.exports = { main, hide, keep, internal: { Context, Pipes, isLazy, isPromise } };
