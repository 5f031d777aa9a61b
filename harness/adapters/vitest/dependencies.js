// Gives a checkout the node_modules that git ignores. If it asks for the same packages as the work
// tree, it gets a copy of that one's, in which a workspace's links lead to its own code.
//
//   dependencies.js BUILD
"use strict";

const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

// In a checkout, it has the path of the work tree.
const ORIGIN = ".git/hot-path-origin";
const INSTALLS = {
  "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
  "yarn.lock": "yarn install --frozen-lockfile",
  "bun.lock": "bun install --frozen-lockfile",
  "bun.lockb": "bun install --frozen-lockfile",
  "npm-shrinkwrap.json": "npm ci --no-audit --no-fund",
  "package-lock.json": "npm ci --no-audit --no-fund",
};
const INSTALL_UNLOCKED = "npm install --no-audit --no-fund --no-package-lock";
const BUILD_INSTALLS = /\b(npm|pnpm|yarn|bun) (ci|i|install)\b/;
const WANTS = /^((dev|optional|peer)?dependencies|overrides|resolutions|workspaces)$/i;
// Tools write to these, and they hold what was made of the work tree's code.
const CACHES = /^\.(cache|tmp|vite|experimental-vitest)/;

const build = process.argv[2];

/** @param {string} file */
function read(file) {
  return fs.existsSync(file) ? fs.readFileSync(file, "latin1") : undefined;
}

/**
 * A folder and those above it, as far as the top.
 * @param {string} folder
 * @returns {string[]}
 */
function upFrom(folder) {
  return folder === path.dirname(folder) ? [folder] : [folder, ...upFrom(path.dirname(folder))];
}

/** @param {string} folder */
function lockIn(folder) {
  return Object.entries(INSTALLS).find(([name]) => fs.existsSync(path.join(folder, name)));
}

/** @param {string} folder */
function wantsOf(folder) {
  const text = read(path.join(folder, "package.json")) ?? "{}";
  try {
    return JSON.stringify(Object.entries(JSON.parse(text)).filter(([key]) => WANTS.test(key)));
  } catch {
    return text;
  }
}

/**
 * The folders of the packages, by the folder in which they are installed together.
 * @returns {Map<string, string[]>}
 */
function findPackages() {
  const folders = execFileSync("git", ["--git-dir=.git", "ls-files", "-z", "--cached", "--others",
    "--exclude-standard", "--exclude=node_modules", ":(glob)**/package.json"], { encoding: "utf8" })
    .split("\0").filter((file) => fs.existsSync(file)).map(path.dirname);
  const groups = new Map();
  for (const folder of folders) {
    const around = upFrom(folder).filter((outer) => folders.includes(outer));
    const owner = around.find(lockIn) ?? around.at(-1);
    groups.set(owner, [...groups.get(owner) ?? [], folder]);
  }
  return groups;
}

/**
 * @param {string} origin The top of the work tree.
 * @param {string} modules
 */
function copyModules(origin, modules) {
  // git may track one, as a test's data.
  if (fs.existsSync(modules)) {
    return;
  }
  const from = path.join(origin, modules);
  const names = fs.readdirSync(from).filter((name) => !CACHES.test(name));
  const operands = ["-t", path.resolve(modules), "--", ...names];
  fs.mkdirSync(modules);
  // Hard links are far quicker, but a build could write through them into the work tree.
  if (names.length && (build || spawnSync("cp", ["-al", ...operands], { cwd: from }).status)) {
    fs.rmSync(modules, { recursive: true });
    fs.mkdirSync(modules);
    execFileSync("cp", ["-a", "--reflink=auto", ...operands], { cwd: from });
  }
  const links = execFileSync("find", [`./${modules}`, "-lname", "/*", "-print0"],
    { encoding: "utf8", maxBuffer: Infinity });
  for (const link of links.split("\0").slice(0, -1)) {
    const target = fs.readlinkSync(link);
    if (`${target}/`.startsWith(`${origin}/`)) {
      fs.rmSync(link);
      fs.symlinkSync(path.resolve(path.relative(origin, target)), link);
    }
  }
}

function main() {
  const top = upFrom(process.cwd()).find((folder) => fs.existsSync(`${folder}/${ORIGIN}`));
  if (!top || BUILD_INSTALLS.test(build)) {
    return;
  }
  const origin = fs.readFileSync(`${top}/${ORIGIN}`, "utf8").slice(0, -1);
  const project = path.relative(top, process.cwd()) || ".";
  process.chdir(top);
  /** @param {string} folder */
  const wasInstalled = (folder) => fs.existsSync(path.join(origin, folder, "node_modules"));

  for (const [owner, members] of findPackages()) {
    const isNeeded = members.some(wasInstalled) || upFrom(project).includes(owner);
    // Another suite may have come first.
    if (!isNeeded || fs.existsSync(`${owner}/node_modules`)) {
      continue;
    }
    const [lock, install] = lockIn(owner) ?? [undefined, INSTALL_UNLOCKED];
    const isSame = lock ? read(`${owner}/${lock}`) === read(path.join(origin, owner, lock))
      : members.every((folder) => wantsOf(folder) === wantsOf(path.join(origin, folder)));
    if (isSame && members.some(wasInstalled)) {
      for (const folder of members.filter(wasInstalled)) {
        copyModules(origin, `${folder}/node_modules`);
      }
    } else if (spawnSync(install, { cwd: owner, shell: true, stdio: "inherit" }).status !== 0) {
      console.error(`This failed in ${path.resolve(owner)}: ${install}`);
      process.exit(1);
    }
  }
}

main();
