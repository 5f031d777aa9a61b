// A function's machine code, with each instruction's share of it.
import { hint, html, scrollWithin } from "./dom.js";
import { percent } from "./format.js";
import { baseName } from "./names.js";
import { keptLine } from "./source.js";
import { meter } from "./table.js";

/**
 * @param {object} part
 * @param {import("./types.js").Code} part.code
 * @param {Set<import("./types.js").Instruction>} part.own Those of the chosen function.
 * @param {number} part.whole Their weight.
 * @param {import("./types.js").Sources} sources
 */
function instructionListing({ code: { instructions }, own, whole }, sources) {
  const most = [...own].reduce((high, one) => Math.max(high, one.weight ?? 0), 0);
  const hottest = [...own].find((one) => (one.weight ?? 0) === most);
  const targets = new Set(instructions.map((one) => one.target));
  /** @type {Map<string, HTMLElement>} */
  const rows = new Map();
  const jump = (/** @type {string} */ address) =>
    html("button", { class: "link", click: () => rows.get(address)?.focus() }, ` → ${address}`);
  const body = html("tbody"),
    element = html("div", { class: "table source", tabindex: 0 }, html("table", {}, body));
  let lastPlace = "";
  for (const one of instructions) {
    const { address, text, file, line, inlined, target, callee, after_gap } = one;
    const weight = own.has(one) && one.weight;
    const place =
      file && line
        ? `${baseName(file)}:${line}${inlined ? ` (${inlined}, inlined)` : ""}  ${keptLine(sources, file, line).trim()}`
        : lastPlace;
    if (place !== lastPlace)
      body.append(html("tr", {}, html("td", { colspan: 3, class: "code place" }, place)));
    lastPlace = place;
    const row = html(
      "tr",
      { class: `${after_gap ? "gap" : ""} ${own.has(one) ? "hot" : ""}`, tabindex: -1 },
      html("td", { class: "figure" }, !!weight && meter(percent(weight / whole), weight / most)),
      html("td", { class: "line" }, `${targets.has(address) ? "▸ " : ""}${address}`),
      html(
        "td",
        { class: "code" },
        target ? text.replace(/ \S+$/, "") : text,
        target && jump(target),
        callee && ` → ${callee}`,
      ),
    );
    rows.set(address, body.appendChild(row));
    if (one !== hottest) continue;
    row.setAttribute("aria-current", "true");
    scrollWithin(element, row);
  }
  return element;
}

/**
 * @param {import("./types.js").Assembly} assembly
 * @param {import("./stacks.js").Routine} routine
 * @param {import("./types.js").Sources} sources
 */
export function assemblyOf(assembly, routine, sources) {
  // An inlined function has some of the instructions of each function that it is in.
  const parts = assembly.functions
    .filter((code) => routine.inlined || code.name === routine.name)
    .map((code) => {
      const own = code.instructions.filter(
        (one) => !routine.inlined || one.inlined === routine.name,
      );
      const sum = own.reduce((weight, one) => weight + (one.weight ?? 0), 0);
      return { code, own: new Set(own), whole: routine.inlined ? sum : code.weight };
    })
    .filter((part) => part.own.size)
    .sort((a, b) => b.whole - a.whole);
  if (!parts.length) return [hint("Machine code is kept only for the hottest functions.")];
  return [
    ...parts.flatMap((part) => [
      html(
        "h3",
        { class: "path" },
        `${routine.inlined ? "Inlined into " : ""}${part.code.compiled_as ?? part.code.name}: `,
        `${percent(part.whole / assembly.weight)} of all threads' samples`,
      ),
      instructionListing(part, sources),
    ]),
    hint(
      "Shares are of the function, and ▸ marks the target of a jump. A sample often lands on " +
        "the instruction after the one that was slow.",
    ),
  ];
}
