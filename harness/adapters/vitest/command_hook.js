// Loaded into each Node process that the suite's `run` starts. In vitest's own, it writes down how
// that was started, and ends it.
"use strict";

const fs = require("node:fs");

const script = fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : "";
const home = /^(.*\/vitest)\/(vitest\.mjs|dist\/cli\.js)$/.exec(script)?.[1];
if (home && process.env.HOT_PATH_RECORDS) {
  const { execPath, execArgv, argv, env } = process;
  const command = { home, execPath, execArgv, words: argv.slice(2), env, folder: process.cwd() };
  fs.appendFileSync(process.env.HOT_PATH_RECORDS, `${JSON.stringify(command)}\n`);
  process.exit(0);
}
