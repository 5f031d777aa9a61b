// A culprit's source on both sides, with what each line gained.
import { grouped, html, scrollWithin } from "./dom.js";
import { signed } from "./format.js";
import { meter } from "./table.js";

/**
 * @param {import("./types.js").PairedLine[]} lines
 * @param {import("./types.js").Culprit} culprit
 * @param {(value: number) => string} format
 */
export function sourcePair(lines, culprit, format) {
  const most = lines.reduce(
    (high, one) => Math.max(high, Math.abs(one.head_cost - one.base_cost)),
    0,
  );
  const listing = html(
    "table",
    {},
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        html("th", { class: "figure" }, "Change"),
        ...["Base", "Head"].map((side) => html("th", { colspan: 3 }, side)),
      ),
    ),
  );
  const element = html("div", { class: "table source sides", tabindex: 0 }, listing);
  /** @param {"base" | "head"} side @param {import("./types.js").PairedLine} one */
  const cells = (side, one) => {
    const cost = one[`${side}_cost`],
      kind = one.base_text === one.head_text ? "same" : "edited";
    return [
      html("td", { class: `figure cost ${side} ${kind}` }, cost > 0 && format(cost)),
      html("td", { class: `line ${side} ${kind}` }, `${one[`${side}_line`] ?? ""}`),
      html(
        "td",
        { class: `code ${side} ${one[`${side}_line`] ? kind : "absent"}` },
        one[`${side}_text`],
      ),
    ];
  };
  for (const [file, inFile] of grouped(lines, (one) => one.file)) {
    let last = 0;
    listing.append(
      html(
        "tbody",
        {},
        html("tr", {}, html("td", { colspan: 7, class: "code place" }, file)),
        ...inFile.map((one) => {
          const gain = one.head_cost - one.base_cost,
            isAfterGap = last && (one.head_line ?? 0) > last + 1;
          last = one.head_line ?? last;
          const row = html(
            "tr",
            { class: `${isAfterGap ? "gap" : ""} ${gain ? "hot" : ""}` },
            html(
              "td",
              { class: "figure" },
              !!gain &&
                meter(signed(gain, format), Math.abs(gain) / most, gain > 0 ? "more" : "less"),
            ),
            ...cells("base", one),
            ...cells("head", one),
          );
          if (file === culprit.file && one.head_line === culprit.line) {
            row.setAttribute("aria-current", "true");
            scrollWithin(element, row);
          }
          return row;
        }),
      ),
    );
  }
  return element;
}
