// The processes of one run report through the file $HOT_PATH_RECORDS, a JSON object on each line.
"use strict";

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

const { HOT_PATH_RECORDS } = process.env;

/** @param {object} record */
function addRecord(record) {
  if (HOT_PATH_RECORDS) {
    fs.appendFileSync(HOT_PATH_RECORDS, `${JSON.stringify(record)}\n`);
  }
}

/**
 * Runs a command, and gives what its processes reported.
 * @param {string[]} words
 * @param {NodeJS.ProcessEnv} env
 * @param {string} folder For the file.
 * @returns {{records: any[], status: number | null}}
 */
function collectRecords([program, ...words], env, folder) {
  const path = `${folder}/records-${process.pid}`;
  fs.writeFileSync(path, "", { mode: 0o600 });
  const { status, error } = spawnSync(program, words,
    { env: { ...env, HOT_PATH_RECORDS: path }, stdio: ["ignore", "inherit", "inherit"] });
  if (error) {
    console.error(error.message);
  }
  const lines = fs.readFileSync(path, "utf8").split("\n").slice(0, -1);
  fs.rmSync(path);
  return { records: lines.map((line) => JSON.parse(line)), status };
}

module.exports = { addRecord, collectRecords };
