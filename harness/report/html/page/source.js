// A function's source, with each line's share of the samples.
import { grouped, hint, html } from "./dom.js";
import { percent } from "./format.js";
import { listing } from "./listing.js";
import { hostOf, totalsBy } from "./stacks.js";
import { state } from "./state.js";
import { meter } from "./table.js";

const CONTEXT_LINES = 4;
const LONGEST_GAP = 12;

/** @typedef {import("./stacks.js").Routine} Routine */
/** @typedef {import("./stacks.js").Stack} Stack */
/** @typedef {{file: string, line: number, self: number, total: number}} Place */
/**
 * @typedef {{file: string, line: number, self: number, routine: Routine, host: Routine}}
 * RankedLine
 */

/** @param {{file: ?string, line: number}} place */
export function lineKey({ file, line }) {
  return `${file}:${line}`;
}

/** @param {import("./types.js").Sources} sources @param {string} file @param {number} line */
export function keptLine({ files }, file, line) {
  return String((Object.hasOwn(files, file) ? files[file]?.[line] : null) ?? "");
}

/**
 * Inlined code with no line belongs to the line that calls it. So does a wait or an allocation.
 * @param {Stack} stack
 * @param {boolean} hasSites
 */
function lineFrame(stack, hasSites) {
  let at = stack;
  while (!at.line && (hasSites || at.routine.inlined) && at.caller) at = at.caller;
  return at;
}

/**
 * The hottest first, each with the real function that has most of it.
 * @param {import("./stacks.js").Profile} profile
 * @param {boolean} hasSites
 */
export function rankedLines({ tallies }, hasSites) {
  const placed = tallies
    .map(({ stack, weight }) => ({ at: lineFrame(stack, hasSites), weight }))
    .filter(({ at }) => at.file && at.line)
    .sort((a, b) => b.weight - a.weight);
  return [...grouped(placed, ({ at }) => `${at.routine.name} ${lineKey(at)}`).values()]
    .map((same) => {
      const { at } = same[0],
        self = same.reduce((sum, one) => sum + one.weight, 0);
      return {
        file: `${at.file}`,
        line: at.line,
        self,
        routine: at.routine,
        host: hostOf(at).routine,
      };
    })
    .sort((a, b) => b.self - a.self);
}

/**
 * Its own lines, and those of the code inlined into it.
 * @param {import("./stacks.js").Profile} profile
 * @param {Routine} routine
 * @param {boolean} hasSites
 */
function placesIn(profile, routine, hasSites) {
  /** @type {Map<string, Place>} */
  const places = new Map();
  const isInside = new Uint8Array(profile.stacks.length);
  for (const { id, caller, routine: own } of profile.stacks)
    isInside[id] = Number(own === routine || (own.inlined && !!caller && isInside[caller.id]));
  const placeOf = (/** @type {Stack} */ stack) => {
    const { file, line } = stack;
    if (!isInside[stack.id] || !file || !line) return null;
    if (!places.has(lineKey(stack))) places.set(lineKey(stack), { file, line, self: 0, total: 0 });
    return places.get(lineKey(stack));
  };
  for (const { stack, weight } of profile.tallies) {
    const place = placeOf(lineFrame(stack, hasSites));
    if (place) place.self += weight;
  }
  return totalsBy(profile, placeOf).map(({ key, weight }) => ({ ...key, total: weight }));
}

/**
 * The numbers of the lines to show.
 * @param {Place[]} places Of one file.
 * @param {Record<number, string>} kept
 */
function linesAround(places, kept) {
  const lines = new Set(places.map((place) => place.line));
  for (const { line } of places) {
    const joins = places.some((next) => next.line > line && next.line <= line + LONGEST_GAP);
    for (let at = line - CONTEXT_LINES; at <= line + (joins ? LONGEST_GAP : CONTEXT_LINES); at++)
      if (at in kept && (at <= line + CONTEXT_LINES || places.some((next) => next.line > at)))
        lines.add(at);
  }
  return [...lines].sort((a, b) => a - b);
}

/**
 * @param {import("./stacks.js").Profile} profile
 * @param {Routine} routine
 * @param {import("./types.js").ProfileData} data
 * @param {RankedLine[]} ranked
 */
export function sourceOf(profile, routine, { sources, sites, missing_lines }, ranked) {
  // A wait or an allocation is always in something that the line calls.
  const places = placesIn(profile, routine, sites.length > 0).sort(
    (a, b) => (sites.length ? 0 : b.self - a.self) || b.total - a.total,
  );
  if (!places.length)
    return [hint(`No line of it is known. ${missing_lines ?? "That needs a line table (-g)."}`)];
  const marked = places.find((place) => lineKey(place) === state("line")) ?? places[0];
  /** @param {"self" | "total"} what */
  const shareCell = (what) => {
    const most = places.reduce((high, place) => Math.max(high, place[what]), 0);
    return (/** @type {Place | undefined} */ place) =>
      html(
        "td",
        { class: `figure ${what}` },
        !!place?.[what] && meter(percent(place[what] / profile.weight), place[what] / most),
      );
  };
  const self = shareCell("self"),
    total = shareCell("total"),
    { root, files } = sources;
  const listed = [...grouped(places, (place) => place.file)].map(([file, inFile]) => {
    const kept = Object.hasOwn(files, file) && files[file] ? Object(files[file]) : null;
    const path = root && file.startsWith(`${root}/`) ? file.slice(root.length + 1) : file;
    const byLine = new Map(inFile.map((place) => [place.line, place]));
    const lines = linesAround(inFile, kept ?? {}).map((line, index, all) => {
      const place = byLine.get(line);
      return {
        cells: [
          self(place),
          total(place),
          html("td", { class: "line" }, `${line}`),
          html("td", { class: "code" }, keptLine(sources, file, line)),
        ],
        isHot: !!place,
        isAfterGap: index > 0 && all[index - 1] < line - 1,
        isMarked: place === marked,
      };
    });
    const why =
      !kept && html("small", {}, "not kept: it was missing, newer than the samples, or cold");
    return { title: [path, why], lines };
  });
  const headings = ["Self", "Total", "Line", ""].map((text) =>
    html("th", { class: "figure" }, text),
  );
  const everywhere = ranked
    .filter((one) => lineKey(one) === lineKey(marked))
    .reduce((sum, one) => sum + one.self, 0);
  const [here, all] = [marked.self, everywhere].map((weight) => percent(weight / profile.weight));
  return [
    listing(headings, listed),
    here !== all &&
      hint(`Line ${marked.line} has ${here} here, and ${all} with its copies in other functions.`),
  ];
}
