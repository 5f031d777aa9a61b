// Writes cases.json.
//
//   listing.js FOLDER RUN...
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { findCommands, scriptFor, splitWords, versionOf } = require("./commands.js");
const { collectRecords } = require("./records.js");

const KNOWN_VERSIONS = /^[1-5]\./;

const [folder, ...run] = process.argv.slice(2);

/**
 * @param {string} cause
 * @param {string} remedy
 * @returns {never}
 */
function fail(cause, remedy) {
  fs.writeFileSync(String(process.env.HOT_PATH_PROBLEM), `${cause}\n${remedy}\n`);
  process.exit(1);
}

/**
 * What the pool and the reporter tell of each benchmark, and of each broken file.
 * @param {import("./commands.js").Command} command
 * @param {string} script Where to keep it.
 */
async function listCommand(command, script) {
  const version = versionOf(command);
  if (!command.words.includes("bench")) {
    fail("`run` starts vitest for its tests", 'write run = { "npx", "vitest", "bench" }');
  }
  const { filters, options } = await splitWords(command);
  // Another runner's workers must never see half of it.
  fs.writeFileSync(`${script}.${process.pid}`, scriptFor(command, options), { mode: 0o600 });
  fs.renameSync(`${script}.${process.pid}`, script);
  const { records, status } = collectRecords(["sh", script, ...filters],
    { ...process.env, HOT_PATH_MODE: "list" }, path.resolve(folder));
  if (status !== 0 && !records.some((record) => record.isOver)) {
    fail(`vitest ${version} could not list its benchmarks`,
      `check that this works: ${run.join(" ")}`);
  }
  const noLoop = KNOWN_VERSIONS.test(version) ? undefined
    : `the adapter does not know vitest ${version}`;
  // Files run side by side, and so report in any order.
  return records.filter((record) => record.file)
    .map((record) => ({ no_loop: noLoop, ...record, script }))
    .sort((a, b) => `${a.file} ${a.project}`.localeCompare(`${b.file} ${b.project}`, "en"));
}

/**
 * An operation gets a prefix if it is found in several places.
 * @param {any[]} found
 * @param {(record: any) => string} placeOf
 */
function tellApart(found, placeOf) {
  const places = new Map(found.map((record) => [record.operation, new Set()]));
  found.forEach((record) => places.get(record.operation)?.add(placeOf(record)));
  for (const record of found) {
    if (places.get(record.operation)?.size !== 1 && placeOf(record)) {
      record.operation = `${placeOf(record)}.${record.operation}`;
    }
  }
}

/** @param {any} record */
function describeCase({ script, file, project, name, operation, scenario, skip, no_loop }) {
  const start = [path.join(__dirname, "start.sh"), script, file, project];
  return { operation, scenario, params: {}, skip, no_loop, part: file,
    run: ["env", `HOT_PATH_BENCHMARK=${name}`, ...start], own_run: start, own_name: name };
}

async function main() {
  const commands = findCommands(run, path.resolve(folder));
  if (!commands.length) {
    fail("`run` did not start vitest",
      `install the project's dependencies, and check that this works: ${run.join(" ")}`);
  }
  const records = [];
  for (const [i, command] of commands.entries()) {
    records.push(...await listCommand(command, `${folder}/vitest-${i}.sh`));
  }
  const found = records.filter((record) => !record.broken);
  tellApart(found, ({ file }) => file.replace(/(\.bench(mark)?)?\.\w+$/, ""));
  tellApart(found, ({ project }) => project.replace(/ ?\(bench\)$|^bench$/, ""));
  // One entry for each file, whatever the number of its projects and errors.
  const broken = new Map(records.filter((record) => record.broken).reverse()
    .map((record) => [record.file, { broken: record.broken, part: record.file }]));
  fs.writeFileSync(String(process.env.HOT_PATH_LISTING),
    JSON.stringify([...found.map(describeCase), ...broken.values()]));
}

main();
