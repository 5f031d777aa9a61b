// The table that shows source code, file by file.
import { html, scrollWithin } from "./dom.js";

/**
 * @typedef {object} ListedLine
 * @property {Element[]} cells
 * @property {boolean} isHot
 * @property {boolean} isAfterGap
 * @property {boolean} isMarked It is scrolled into view.
 */

/**
 * @param {Element[]} headings
 * @param {{title: import("./dom.js").Child[], lines: ListedLine[]}[]} files
 * @param {string} [kind] A further class.
 */
export function listing(headings, files, kind = "") {
  const table = html("table", {}, html("thead", {}, html("tr", {}, ...headings)));
  const element = html("div", { class: `table source ${kind}`, tabindex: 0 }, table);
  const rowOf = (/** @type {ListedLine} */ { cells, isHot, isAfterGap, isMarked }) => {
    const row = html("tr", { class: `${isAfterGap ? "gap" : ""} ${isHot ? "hot" : ""}` }, ...cells);
    if (isMarked) {
      row.setAttribute("aria-current", "true");
      scrollWithin(element, row);
    }
    return row;
  };
  for (const { title, lines } of files) {
    const place = html("td", { colspan: lines[0].cells.length, class: "code place" }, ...title);
    table.append(html("tbody", {}, html("tr", {}, place), ...lines.map(rowOf)));
  }
  return element;
}
