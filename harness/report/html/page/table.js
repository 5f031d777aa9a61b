// Tables that sort by any column that has a key, and show long lists a part at a time.
import { moreButton, shownCount } from "./controls.js";
import { html, scrollWithin } from "./dom.js";
import { follow, go, state } from "./state.js";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: T) => import("./dom.js").Child} cell
 * @property {(row: T) => number | string} [key]
 * @property {string} [kind] The classes of its cells. A "figure" sorts largest first.
 */

const PAGE_ROWS = 200;

/** @param {KeyboardEvent} event */
function stepThroughRows(event) {
  const row = /** @type {Element} */ (event.target).closest("tbody tr");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling };
  const button = next[/** @type {keyof next} */ (event.key)]?.querySelector("button");
  if (!button) return;
  event.preventDefault();
  button.focus();
}

/**
 * Makes each row a block while the columns do not fit, so that no figure is ever off the edge.
 * @param {HTMLElement} list
 * @returns Whether that changed the list.
 */
function fit(list) {
  const wasStacked = list.classList.contains("stacked");
  list.classList.remove("stacked");
  return list.classList.toggle("stacked", list.scrollWidth > list.clientWidth) !== wasStacked;
}

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {string} order A heading, after "-" for descending.
 */
function sortedRows(columns, rows, order) {
  const sign = order.startsWith("-") ? -1 : 1;
  const key = columns.find((one) => one.heading === order.replace(/^-/, ""))?.key;
  if (!key) return rows;
  return rows
    .map((row) => ({ row, key: key(row) }))
    .sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)))
    .map(({ row }) => row);
}

/** @template T @param {Column<T>} column @param {string} sort */
function headingOf({ heading, key, kind = "" }, sort) {
  const cell = html("th", { class: kind, scope: "col" });
  if (!key) {
    cell.append(heading);
    return cell;
  }
  const orders = { [heading]: "ascending", [`-${heading}`]: "descending" };
  const [first, second] = kind.includes("figure")
    ? [`-${heading}`, heading]
    : [heading, `-${heading}`];
  const click = () => go({ [sort]: state(sort) === first ? second : first });
  cell.append(html("button", { click }, heading));
  return follow(cell, [sort], () => {
    if (Object.hasOwn(orders, state(sort))) cell.setAttribute("aria-sort", orders[state(sort)]);
    else cell.removeAttribute("aria-sort");
  });
}

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {object} options
 * @param {string} [options.id] Tells its keys in the state from those of the page's other tables.
 * @param {number} [options.fewest] The rows that it shows at first.
 * @param {{keys: string[], row: () => T | undefined}} [options.chosen] The row to mark.
 */
export function table(columns, rows, { id, fewest = PAGE_ROWS, chosen } = {}) {
  const [sort, length] = ["sort", "rows"].map((key) => (id ? `${key}-${id}` : key)),
    choiceKeys = chosen?.keys ?? [];
  const body = html("tbody");
  /** @type {Map<T, HTMLElement>} */
  const rendered = new Map();
  const render = (/** @type {T} */ row) => {
    const line =
      rendered.get(row) ??
      html(
        "tr",
        {},
        ...columns.map(({ heading, kind = "", cell }) =>
          html("td", { class: kind, "data-label": heading }, cell(row)),
        ),
      );
    rendered.set(row, line);
    return line;
  };
  const headings = html("tr", {}, ...columns.map((column) => headingOf(column, sort)));
  const list = html(
    "div",
    { class: "table list", keydown: stepThroughRows },
    html("table", {}, html("thead", {}, headings), body),
    moreButton(length, fewest, rows.length),
  );

  // A sorted list starts at its top, unless a row was asked for.
  const reveal = () => {
    const marked = body.querySelector("[aria-current]");
    if (marked && (!state(sort) || choiceKeys.some(state))) scrollWithin(list, marked);
  };
  let sorted = rows;
  follow(list, [sort, length, ...choiceKeys], (hasChanged) => {
    if (hasChanged(sort)) {
      sorted = sortedRows(columns, rows, state(sort));
      body.replaceChildren();
      list.scrollTop = 0;
    }
    const row = chosen?.row(),
      marked = row && render(row);
    const lines = new Set(sorted.slice(0, shownCount(length, fewest)).map(render));
    if (marked) lines.add(marked);
    // Rows that stay are not touched, so they keep the focus.
    [...lines].forEach((line, index) => {
      if (body.children[index] !== line) body.insertBefore(line, body.children[index]);
      line.removeAttribute("aria-current");
    });
    while (body.children.length > lines.size) body.lastChild?.remove();
    marked?.setAttribute("aria-current", "true");
    // Trying the columns would lose the place in a list of blocks.
    if (list.isConnected && !list.classList.contains("stacked")) fit(list);
    if (choiceKeys.some(hasChanged)) reveal();
  });
  // Unlike the list, this keeps its size when the rows change.
  const ruler = html("div");
  new ResizeObserver(() => fit(list) && reveal()).observe(ruler);
  return html("div", {}, ruler, list);
}

/** A figure over a bar. @param {string} text @param {number} share */
export function meter(text, share, colour = "bar") {
  const style = `--share: ${Math.min(share, 1) * 100}%; --swatch: var(--${colour})`;
  return html("span", { class: "meter", style }, text);
}

/** @param {string} name @param {() => void} click */
export function nameButton(name, click, tag = "", title = name) {
  const parts = name.split(/(?<=::|[/.,])/).flatMap((part) => [part, html("wbr")]);
  return html("button", { class: "link", title, click }, ...parts, tag && html("small", {}, tag));
}
