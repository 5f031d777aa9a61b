// Finds out how the suite's `run` starts vitest. Every later start then goes straight to Node,
// without the package manager, and with just one file.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { collectRecords } = require("./records.js");

// Those that differ from run to run, that may hold a registry's token, or that are ours.
const UNWANTED_VARIABLES =
  /^(_$|SHLVL$|(OLD)?PWD$|p?npm_config_|HOT_PATH_|NODE_OPTIONS$|PATH$)|\W/i;
// They would overwrite the user's own results, or be given twice.
const UNWANTED_OPTIONS = /^--(reporter|output-?json|output-?file|compare|test-?timeout)\b/i;
const UNWANTED_FLAGS = /^(-w|--(no-)?(run|watch|cache|file-?parallelism)(=.*)?)$/i;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * @typedef {object} Command
 * @property {string} home The folder of the vitest package.
 * @property {string} execPath
 * @property {string[]} execArgv
 * @property {string[]} words
 * @property {Record<string, string>} env
 * @property {string} folder
 */

/** @param {string} name */
const requireFlag = (name) => `--require=${JSON.stringify(path.join(__dirname, name))}`;
/** @param {string} word */
const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

const SHIMS = path.join(__dirname, "bin");
const HOOK_FLAG = requireFlag("command_hook.js");

/**
 * A script for a workspace may start vitest several times.
 * @param {string[]} run
 * @param {string} folder
 * @returns {Command[]}
 */
function findCommands(run, folder) {
  const { records, status } = collectRecords(run, {
    ...process.env,
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} ${HOOK_FLAG}`,
    PATH: `${SHIMS}:${process.env.PATH}`,
    // Or npx would download the newest vitest for a project whose own is not installed.
    npm_config_yes: "false",
  }, folder);
  // A later step of the script may have failed for want of vitest's results.
  if (records.length && status) {
    console.error(`${run.join(" ")} failed after it had started vitest`);
  }
  return records;
}

/**
 * Tells the words that pick files from the rest.
 * @param {Command} command
 * @returns {Promise<{filters: string[], options: string[]}>}
 */
async function splitWords({ home, words }) {
  const { parseCLI } = await import(pathToFileURL(`${home}/dist/node.js`).href);
  /** @param {string[]} some */
  const filtersIn = (some) => parseCLI(["vitest", ...some], { allowUnknownOptions: true }).filter;
  const all = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  /** @type {{filters: string[], options: string[]}} */
  const split = { filters: [], options: [] };
  for (const [i, word] of all.entries()) {
    const before = all[i - 1] ?? "";
    const isUnwantedValue = UNWANTED_OPTIONS.test(before) && !before.includes("=")
      && !word.startsWith("-");
    if (!word.startsWith("-")
        && filtersIn(all.slice(0, i + 1)).length > filtersIn(all.slice(0, i)).length) {
      split.filters.push(word);
    } else if (!UNWANTED_OPTIONS.test(word) && !UNWANTED_FLAGS.test(word) && !isUnwantedValue) {
      split.options.push(word);
    }
  }
  return split;
}

/**
 * A script for sh, which starts vitest with the adapter in its pool.
 * @param {Command} command
 * @param {string[]} options
 */
function scriptFor({ home, execPath, execArgv, env, folder }, options) {
  const added = Object.entries(env)
    .filter(([name, value]) => value !== process.env[name] && !UNWANTED_VARIABLES.test(name));
  const searched = env.PATH?.split(":").filter((entry) => entry !== SHIMS) ?? [];
  const nodeOptions = (env.NODE_OPTIONS ?? "").replace(HOOK_FLAG, "")
    .replace(process.env.NODE_OPTIONS ?? "", "");
  const words = [execPath, ...execArgv.filter((word) => !word.endsWith("/command_hook.js")),
    `${home}/vitest.mjs`, ...options, "--run", "--no-cache", `--testTimeout=${LONGEST_TIMER_MS}`,
    `--reporter=${__dirname}/reporter.mjs`];
  return [
    `cd ${quote(folder)} || exit`,
    ...added.map(([name, value]) => `export ${name}=${quote(value)}`),
    `export PATH=${quote(searched.join(":"))} HOT_PATH_ROOT=${quote(process.cwd())}`,
    `export HOT_PATH_VITEST=${quote(home)}`,
    // The runner's own come first, and name the functions of a profile.
    `export NODE_OPTIONS="$NODE_OPTIONS "${quote(`${nodeOptions} ${requireFlag("pool_hook.js")}`)}`,
    `exec ${words.map(quote).join(" ")} "$@"\n`,
  ].join("\n");
}

/** @param {Command} command */
function versionOf({ home }) {
  return String(JSON.parse(fs.readFileSync(`${home}/package.json`, "utf8")).version);
}

module.exports = { findCommands, scriptFor, splitWords, versionOf };
