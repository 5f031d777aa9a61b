// The tables, notes and text files that the terminal shows.
import { card, html } from "./dom.js";
import { figureIn } from "./format.js";
import { table } from "./table.js";

/**
 * @template {{name: ?string, cells: string[]}} Row
 * @param {{columns: import("./types.js").Grid["columns"], rows: Row[]}} grid
 * @param {(row: Row) => import("./dom.js").Child} name
 * @param {Parameters<typeof table<Row>>[2]} options
 */
export function gridTable({ columns, rows }, name, options, heading = "function") {
  /** @type {import("./table.js").Column<Row>[]} */
  const others = columns.map((column, index) => ({
    heading: column.heading,
    kind: column.is_figure ? "figure" : "words",
    key: (row) => (column.is_figure ? figureIn(row.cells[index]) : row.cells[index]),
    cell: (row) => row.cells[index],
  }));
  const filled = others.filter((_, index) => rows.some((row) => row.cells[index]));
  return table(
    [{ heading, kind: "wrapped", key: (row) => row.name ?? "", cell: name }, ...filled],
    rows,
    options,
  );
}

/**
 * @param {import("./types.js").Grid} grid
 * @param {string} heading
 * @param {number} index Among the page's.
 * @param {number} [fewest] The rows that it shows at first.
 */
export function gridCard(grid, heading, index, fewest) {
  return card(
    heading,
    gridTable(grid, (row) => row.name, { id: `${index}`, fewest }, grid.heading),
  );
}

/**
 * A text file whose first line is its heading. Indented lines have columns, which become a table
 * so that they fit any width.
 * @param {string} text
 */
export function textCard(text, prefix = "") {
  const [heading, ...lines] = text.split("\n");
  const rowOf = (/** @type {string} */ line) => {
    const cells = line.trim().split(/ {2,}/);
    return html(
      "tr",
      {},
      ...cells.map((cell) =>
        html("td", { class: /^[\d,.]+( \w+)?$/.test(cell) ? "whole" : "" }, cell),
      ),
    );
  };
  const blocks = lines.join("\n").match(/(^ .*\n?)+|(^\S.*\n?)+/gm) ?? [];
  return card(
    prefix + heading,
    ...blocks.map((block) =>
      block.startsWith(" ")
        ? html("table", { class: "facts" }, ...block.trimEnd().split("\n").map(rowOf))
        : html("p", {}, block),
    ),
  );
}

/** @param {import("./types.js").Sheet} sheet */
export function notesCard({ notes }) {
  return (
    notes.length > 0 &&
    card(
      "Notes",
      ...notes.flatMap(({ cases, text }) => [
        html("h3", { class: "path" }, cases.join(", ")),
        html("p", { class: "note" }, text),
      ]),
    )
  );
}

/** @param {import("./types.js").Sheet} sheet */
export function lede({ closing, preface }) {
  return html("p", { class: "lede" }, `${closing} ${preface}`);
}
