// Takes the place of vitest's reporters. It tells of the files that failed, which the pool cannot
// do for one that does not even compile.
import { relative } from "node:path";
import process from "node:process";
import records from "./records.js";

const { HOT_PATH_MODE, HOT_PATH_ROOT = "" } = process.env;
const OUT_OF_REACH = "it runs in a browser or a vm pool, where the adapter cannot follow; "
  + "add --pool=forks or --browser.enabled=false to `run`";

/** @param {any} error */
const textOf = (error) => `${error?.name ?? "Error"}: ${error?.message ?? error}`;

/**
 * @param {any} task
 * @returns {string[]}
 */
function problemsOf(task) {
  const own = (task.result?.errors ?? []).map(textOf);
  return task.tasks ? [...own, ...task.tasks.flatMap(problemsOf)]
    : own.map((/** @type {string} */ text) => `${task.name}: ${text}`);
}

/**
 * @param {string} path
 * @param {string | undefined} problem
 */
function tell(path, problem) {
  const file = relative(HOT_PATH_ROOT, path) || ".";
  if (problem && HOT_PATH_MODE === "list") {
    records.addRecord({ file, broken: `${file} failed: ${problem}` });
  } else if (problem) {
    process.stderr.write(`${file}: ${problem}\n`);
  }
}

export default class Reporter {
  /** @type {any} */
  #vitest;
  #isOver = false;

  /** @param {any} vitest */
  onInit(vitest) {
    this.#vitest = vitest;
  }

  // The end has this name until version 3.
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    if (this.#isOver) {
      return;
    }
    this.#isOver = true;
    for (const task of this.#vitest.state.getFiles()) {
      tell(task.filepath, /^(vm|browser)/.test(task.pool) ? OUT_OF_REACH : problemsOf(task)[0]);
    }
    // One of these may be the end of a process, whose benchmarks are then missing.
    for (const error of this.#vitest.state.getUnhandledErrors()) {
      tell(error?.VITEST_TEST_PATH ?? process.cwd(), textOf(error));
    }
    if (HOT_PATH_MODE === "list") {
      records.addRecord({ isOver: true });
    }
  }
}
