// Loaded into vitest, and into each process or thread of its pool. vitest's runner can be imported
// only once the pool has set that up, so the adapter steps in just before the first module of the
// project is evaluated.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const vm = require("node:vm");

// vitest replaces it with a function that throws.
const { exit } = process;
const { HOT_PATH_MODE, HOT_PATH_VITEST = "", HOT_PATH_ROOT = "", HOT_PATH_FILE, HOT_PATH_PROJECT,
  HOT_PATH_MAPS, HOT_PATH_PROGRESS, NODE_OPTIONS = "" } = process.env;
const MODULE_HEAD = "'use strict';async (";

const hasTests = !fs.existsSync(`${HOT_PATH_VITEST}/dist/suite.js`);

/** @type {Record<string, () => import("./benchmark.js").Mode>} */
const MODES = {
  list: () => require("./list_mode.js"),
  own: () => require("./own_mode.js"),
  loop: () => require("./loop_mode.js").open(exit, !hasTests),
};

async function stepIn() {
  // The benchmark's own child processes have no use for this file.
  process.env.NODE_OPTIONS = NODE_OPTIONS.replace(/--require="[^"]*\/pool_hook\.js"/, "");
  const host = {
    /** @param {string} name */
    load: (name) => import(pathToFileURL(`${HOT_PATH_VITEST}/dist/${name}.js`).href),
    mode: MODES[String(HOT_PATH_MODE)](),
    /** @param {any} file A file's task. */
    placeOf(file) {
      const place = { file: path.relative(HOT_PATH_ROOT, file.filepath),
        project: file.projectName ?? "" };
      // vitest takes a file's name as a part of a name, and runs it in every project.
      return !HOT_PATH_FILE || (place.file === HOT_PATH_FILE && place.project === HOT_PATH_PROJECT)
        ? place : null;
    },
  };
  await require(hasTests ? "./in_tests.js" : "./in_suites.js").patch(host);
}

/**
 * V8 sees the code that Vite made. The runner finds the real lines by its source map.
 * @param {string} code
 * @param {string} file
 * @param {any} state
 */
function noteSourceMap(code, file, state) {
  const encoded = /^\/\/# sourceMappingURL=data:.*base64,(.*)\s*}}$/m.exec(code)?.[1];
  const map = JSON.parse(encoded ? Buffer.from(encoded, "base64").toString()
    : state.evaluatedModules?.getModuleById(file)?.meta?.sourceMap ?? "{}");
  // A bundle's map leads to other files.
  const isOwn = map.sources?.length === 1 && path.basename(map.sources[0]) === path.basename(file);
  fs.appendFileSync(`${HOT_PATH_MAPS}/jit-${process.pid}.lines`,
    `${isOwn ? map.mappings : ""} ${file}\n`);
}

/** @type {Promise<void> | undefined} */
let steppedIn;
const { runInThisContext } = vm;
vm.runInThisContext = (code, options) => {
  const evaluate = runInThisContext(code, options);
  const state = Reflect.get(globalThis, "__vitest_worker__");
  if (!state || !code.startsWith(MODULE_HEAD)) {
    return evaluate;
  }
  if (HOT_PATH_MAPS && NODE_OPTIONS.includes("--perf-basic-prof")) {
    noteSourceMap(code, Object(options).filename, state);
  }
  if (HOT_PATH_MODE === "list" && state.filepath) {
    fs.writeFileSync(String(HOT_PATH_PROGRESS), path.relative(HOT_PATH_ROOT, state.filepath));
  }
  // vitest's own modules, and a test environment, come before there is a file.
  return steppedIn || !state.filepath ? evaluate : async (/** @type {unknown[]} */ ...values) => {
    await (steppedIn ??= stepIn());
    return evaluate(...values);
  };
};
