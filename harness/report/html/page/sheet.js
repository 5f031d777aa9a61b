// The tables and notes that the terminal shows.
import { card, html } from "./dom.js";
import { table } from "./table.js";

/** @param {import("./types.js").Grid} grid @param {string} heading */
export function gridCard(grid, heading) {
  /** @type {import("./table.js").Column<typeof grid.rows[0]>[]} */
  const columns = grid.columns.map((column, index) => ({
    heading: column.heading,
    kind: column.is_figure ? "figure" : "",
    cell: (row) => row.cells[index],
  }));
  return card(heading,
    table([{ heading: grid.heading, kind: "wrapped", cell: (row) => row.name }, ...columns], grid.rows));
}

/** @param {import("./types.js").Sheet} sheet */
export function notesCard({ notes }) {
  return notes.length > 0 && card("Notes", ...notes.flatMap(({ cases, text }) =>
    [html("h3", { class: "path" }, cases.join(", ")), html("p", { class: "note" }, text)]));
}

/** @param {import("./types.js").Sheet} sheet */
export function lede({ closing, preface }) {
  return html("p", { class: "lede" }, `${closing} ${preface}`);
}
