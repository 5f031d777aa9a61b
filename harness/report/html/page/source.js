// A function's source, with each line's share of the samples.
import { grouped, hint, html } from "./dom.js";
import { percent } from "./format.js";
import { totalsBy } from "./stacks.js";
import { meter } from "./table.js";

const CONTEXT_LINES = 4;
const LONGEST_GAP = 12;

/** @typedef {{file: string, line: number, self: number, total: number}} Place */

/**
 * @param {import("./stacks.js").Profile} profile
 * @param {import("./stacks.js").Routine} routine
 */
function placesIn(profile, routine) {
  /** @type {Map<string, Place>} */
  const places = new Map();
  const placeOf = (/** @type {import("./stacks.js").Stack} */ stack) => {
    const { file, line } = stack;
    if (stack.routine !== routine || !file || !line) return null;
    const key = `${line} ${file}`;
    if (!places.has(key)) places.set(key, { file, line, self: 0, total: 0 });
    return places.get(key);
  };
  for (const { stack, weight } of profile.tallies) {
    const place = placeOf(stack);
    if (place) place.self += weight;
  }
  return totalsBy(profile, placeOf).map(({ key, weight }) => ({ ...key, total: weight }));
}

/** @param {Place[]} places Of one file. @param {Record<number, string>} kept @param {number} whole */
function listing(places, kept, whole) {
  const byLine = new Map(places.map((place) => [place.line, place]));
  const lines = new Set(byLine.keys());
  for (const { line } of places) {
    const joins = places.some((next) => next.line > line && next.line <= line + LONGEST_GAP);
    for (let at = line - CONTEXT_LINES; at <= line + (joins ? LONGEST_GAP : CONTEXT_LINES); at++)
      if (at in kept && (at <= line + CONTEXT_LINES || places.some((next) => next.line > at)))
        lines.add(at);
  }
  const most = Math.max(...places.map((place) => place.total));
  const share = (weight = 0) =>
    html("td", { class: "figure" }, weight > 0 && meter(percent(weight / whole), weight / most));
  const rows = [...lines].sort((a, b) => a - b).map((line, index) => {
    const place = byLine.get(line);
    return html("tr", { class: `${index && !lines.has(line - 1) ? "gap" : ""} ${place ? "hot" : ""}` },
      share(place?.self), share(place?.total), html("td", { class: "line" }, `${line}`),
      html("td", { class: "code" }, String(kept[line] ?? "")));
  });
  const headings = ["Self", "Total", "Line", ""].map((text) => html("th", { class: "figure" }, text));
  return html("div", { class: "table source", tabindex: 0 },
    html("table", {}, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...rows)));
}

/**
 * @param {import("./stacks.js").Profile} profile
 * @param {import("./stacks.js").Routine} routine
 * @param {import("./types.js").Sources} sources
 */
export function sourceOf(profile, routine, { root, files }) {
  const places = placesIn(profile, routine).sort((a, b) => b.total - a.total);
  if (!places.length) return [hint("No line is known: this code has no line table (-g).")];
  return [...grouped(places, (place) => place.file)].map(([file, inFile]) => {
    const kept = Object.hasOwn(files, file) && files[file] ? Object(files[file]) : null;
    const path = root && file.startsWith(`${root}/`) ? file.slice(root.length + 1) : file;
    return html("div", {}, html("h3", { class: "path" }, path),
      !kept && hint("Its text was not kept: the file was missing, newer than the samples, or cold."),
      listing(inFile, kept ?? {}, profile.weight));
  });
}
