// The tables and notes that the terminal shows.
import { card, html } from "./dom.js";
import { figureIn } from "./format.js";
import { table } from "./table.js";

/**
 * @template {{name: ?string, cells: string[]}} Row
 * @param {{columns: import("./types.js").Grid["columns"], rows: Row[]}} grid
 * @param {string} sort The key of the state that has its order.
 * @param {(row: Row) => import("./dom.js").Child} name
 */
export function gridTable({ columns, rows }, sort, name, heading = "function") {
  /** @type {import("./table.js").Column<Row>[]} */
  const others = columns.map((column, index) => ({
    heading: column.heading,
    kind: column.is_figure ? "figure" : "words",
    key: (row) => (column.is_figure ? figureIn(row.cells[index]) : row.cells[index]),
    cell: (row) => row.cells[index],
  }));
  return table(
    [{ heading, kind: "wrapped", key: (row) => row.name ?? "", cell: name }, ...others],
    rows,
    { sort },
  );
}

/**
 * @param {import("./types.js").Grid} grid
 * @param {string} heading
 * @param {number} index Among the page's.
 */
export function gridCard(grid, heading, index) {
  return card(
    heading,
    gridTable(grid, `sort-${index}`, (row) => row.name, grid.heading),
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
