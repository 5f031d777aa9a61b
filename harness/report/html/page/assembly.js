// A function's machine code, with each instruction's share of it.
import { hint, html, scrollWithin } from "./dom.js";
import { percent } from "./format.js";
import { baseName } from "./names.js";
import { keptLine } from "./source.js";
import { meter } from "./table.js";

/**
 * @param {import("./types.js").Assembly["functions"][0]} code
 * @param {import("./types.js").Sources} sources
 */
function instructionListing({ instructions, weight: whole }, sources) {
  const most = instructions.reduce((high, one) => Math.max(high, one.weight ?? 0), 1);
  const targets = new Set(instructions.map((one) => one.target));
  /** @type {Map<string, HTMLElement>} */
  const rows = new Map();
  const jump = (/** @type {string} */ address) =>
    html("button", { class: "link", click: () => rows.get(address)?.focus() }, ` → ${address}`);
  const body = html("tbody"),
    element = html("div", { class: "table source", tabindex: 0 }, html("table", {}, body));
  let lastPlace = "";
  for (const {
    address,
    text,
    weight,
    file,
    line,
    inlined,
    target,
    callee,
    after_gap,
  } of instructions) {
    const place =
      file && line
        ? `${baseName(file)}:${line}${inlined ? ` (${inlined}, inlined)` : ""}  ${keptLine(sources, file, line).trim()}`
        : lastPlace;
    if (place !== lastPlace)
      body.append(html("tr", {}, html("td", { colspan: 3, class: "code place" }, place)));
    lastPlace = place;
    const row = html(
      "tr",
      { class: `${after_gap ? "gap" : ""} hot`, tabindex: -1 },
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
    if (weight === most) scrollWithin(element, row);
  }
  return element;
}

/**
 * @param {import("./types.js").Assembly} assembly
 * @param {import("./stacks.js").Routine} routine
 * @param {import("./types.js").Sources} sources
 */
export function assemblyOf(assembly, routine, sources) {
  const versions = assembly.functions.filter((code) =>
    routine.inlined
      ? code.instructions.some((one) => one.inlined === routine.name)
      : code.name === routine.name,
  );
  if (!versions.length) return [hint("Machine code is kept only for the hottest functions.")];
  return [
    ...versions.flatMap((code) => [
      html(
        "h3",
        { class: "path" },
        `${code.compiled_as ?? code.name}: ${percent(code.weight / assembly.weight)} of all threads' samples`,
      ),
      instructionListing(code, sources),
    ]),
    hint(
      "Shares are of the function, and ▸ marks the target of a jump. A sample often lands on " +
        "the instruction after the one that was slow.",
    ),
  ];
}
