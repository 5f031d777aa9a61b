// Tables that sort by any column that has a key, and show long lists a part at a time.
import { html, paged } from "./dom.js";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: T) => import("./dom.js").Child} cell
 * @property {(row: T) => number | string} [key]
 * @property {string} [kind] The class of its cells. A "figure" sorts largest first.
 */

const PAGE_ROWS = 200;

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {number} [sortedBy] The column to begin with.
 */
export function table(columns, rows, sortedBy = -1) {
  const body = html("tbody"), footer = html("div");
  const render = (/** @type {T} */ row) => html("tr", {}, ...columns.map((column) =>
    html("td", { class: column.kind ?? "" }, column.cell(row))));
  const headings = columns.map(({ heading, key, kind = "" }, index) =>
    html("th", { class: kind, scope: "col" },
      key ? html("button", { click: () => sort(index) }, heading) : heading));

  /** @param {number} index */
  function sort(index) {
    const { key, kind } = columns[index] ?? {};
    let sorted = rows;
    if (key) {
      const before = headings[index].getAttribute("aria-sort");
      const sign = (before ? before === "ascending" : kind === "figure") ? -1 : 1;
      headings.forEach((heading) => heading.removeAttribute("aria-sort"));
      headings[index].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      sorted = rows.map((row) => ({ row, key: key(row) }))
        .sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)))
        .map(({ row }) => row);
    }
    footer.replaceChildren(paged(body, sorted, PAGE_ROWS, render));
  }
  sort(sortedBy);

  /** @param {KeyboardEvent} event */
  function step(event) {
    const row = /** @type {Element} */ (event.target).closest("tbody tr");
    const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling };
    const button = next[/** @type {keyof next} */ (event.key)]?.querySelector("button");
    if (!button) return;
    event.preventDefault();
    button.focus();
  }
  return html("div", { class: "table", keydown: step },
    html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body), footer);
}

/** A figure over a bar. @param {string} text @param {number} share */
export function meter(text, share, colour = "bar") {
  const style = `--share: ${Math.min(share, 1) * 100}%; --swatch: var(--${colour})`;
  return html("span", { class: "meter", style }, text);
}

/** @param {string} name @param {() => void} click */
export function nameButton(name, click, tag = "") {
  return html("button", { class: "link", title: name, click }, name, tag && html("small", {}, tag));
}
