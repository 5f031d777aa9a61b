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
 * A test that fails in a benchmark is a case, and fails when that is run.
 * @param {any} task
 * @returns {string[]}
 */
function problemsOf(task) {
  const own = (task.result?.errors ?? []).map(textOf);
  return task.tasks ? [...own, ...task.tasks.flatMap(problemsOf)]
    : own.map((/** @type {string} */ text) => `${task.name}: ${text}`);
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
    const isListing = HOT_PATH_MODE === "list";
    for (const task of this.#vitest.state.getFiles()) {
      const file = relative(HOT_PATH_ROOT, task.filepath);
      const [broken] = /^(vm|browser)/.test(task.pool) ? [OUT_OF_REACH] : problemsOf(task);
      if (broken && isListing) {
        records.addRecord({ file, project: task.projectName ?? "", broken });
      } else if (broken) {
        process.stderr.write(`${file}: ${broken}\n`);
      }
    }
    const stray = this.#vitest.state.getUnhandledErrors();
    process.stderr.write(stray.map((/** @type {any} */ error) => `${textOf(error)}\n`).join(""));
    // One of those may be the end of a process, whose benchmarks would be missing.
    if (isListing && !stray.length) {
      records.addRecord({ isOver: true });
    }
  }
}
