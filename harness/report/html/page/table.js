// Tables that sort by any column that has a key, and show long lists a part at a time.
import { html, paged, scrollWithin } from "./dom.js";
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
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {object} options
 * @param {string} [options.sort] The key of the state that has its order: a heading, after "-" for descending.
 * @param {{keys: string[], row: () => T | undefined}} [options.chosen] The row to mark.
 */
export function table(columns, rows, { sort = "sort", chosen } = {}) {
  const body = html("tbody"),
    footer = html("div");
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
  const headings = columns.map(({ heading, key, kind = "" }) => {
    const [first, second] = kind.includes("figure")
      ? [`-${heading}`, heading]
      : [heading, `-${heading}`];
    return html(
      "th",
      { class: kind, scope: "col" },
      key
        ? html(
            "button",
            { click: () => go({ [sort]: state(sort) === first ? second : first }) },
            heading,
          )
        : heading,
    );
  });
  const element = html(
    "div",
    { class: "table list", keydown: stepThroughRows },
    html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body),
    footer,
  );

  const mark = () => {
    body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = chosen?.row();
    if (row === undefined) return;
    const line = render(row);
    if (!line.parentElement) body.append(line);
    line.setAttribute("aria-current", "true");
    scrollWithin(element, line);
  };
  follow(element, [sort], () => {
    const sign = state(sort).startsWith("-") ? -1 : 1;
    const index = columns.findIndex(
      (one) => one.key && one.heading === state(sort).replace(/^-/, ""),
    );
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[index]?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const key = columns[index]?.key;
    const sorted = !key
      ? rows
      : rows
          .map((row) => ({ row, key: key(row) }))
          .sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)))
          .map(({ row }) => row);
    rendered.clear();
    footer.replaceChildren(paged(body, sorted, PAGE_ROWS, render));
  });
  return chosen ? follow(element, chosen.keys, mark) : element;
}

/** A figure over a bar. @param {string} text @param {number} share */
export function meter(text, share, colour = "bar") {
  const style = `--share: ${Math.min(share, 1) * 100}%; --swatch: var(--${colour})`;
  return html("span", { class: "meter", style }, text);
}

/** @param {string} name @param {() => void} click */
export function nameButton(name, click, tag = "", title = name) {
  const parts = name.split(/(?<=::|\/)/).flatMap((part) => [part, html("wbr")]);
  return html("button", { class: "link", title, click }, ...parts, tag && html("small", {}, tag));
}
