// A culprit's source on both sides, with what each line gained.
import { grouped, html } from "./dom.js";
import { signed } from "./format.js";
import { listing } from "./listing.js";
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
  /** @param {"base" | "head"} side @param {import("./types.js").PairedLine} one */
  const cells = (side, one) => {
    const cost = one[`${side}_cost`],
      kind = !one[`${side}_line`] ? "absent" : one.base_text === one.head_text ? "same" : "edited";
    return [
      html("td", { class: `figure cost ${side} ${kind}` }, cost > 0 && format(cost)),
      html("td", { class: `line ${side} ${kind}` }, `${one[`${side}_line`] ?? ""}`),
      html("td", { class: `code ${side} ${kind}` }, one[`${side}_text`]),
    ];
  };
  const files = [...grouped(lines, (one) => one.file)].map(([file, inFile]) => {
    let last = 0;
    const lineOf = (/** @type {import("./types.js").PairedLine} */ one) => {
      const gain = one.head_cost - one.base_cost,
        isAfterGap = !!last && (one.head_line ?? 0) > last + 1;
      last = one.head_line ?? last;
      const change =
        !!gain && meter(signed(gain, format), Math.abs(gain) / most, gain > 0 ? "more" : "less");
      return {
        cells: [
          html("td", { class: "figure gain" }, change),
          ...cells("base", one),
          ...cells("head", one),
        ],
        isHot: !!gain,
        isAfterGap,
        isMarked: file === culprit.file && one.head_line === culprit.line,
      };
    };
    return { title: [file], lines: inFile.map(lineOf) };
  });
  const sides = ["Base", "Head"].map((side) =>
    html("th", { colspan: 3, class: `${side.toLowerCase()} edited` }, side),
  );
  return listing([html("th", { class: "figure" }, "Change"), ...sides], files, "sides");
}
