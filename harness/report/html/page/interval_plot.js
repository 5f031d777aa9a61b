// Changes and their intervals, drawn against their thresholds.
import { ticksBetween } from "./axis.js";
import { svg } from "./dom.js";
import { amount, signed } from "./format.js";

/** @typedef {import("./types.js").Outcome} Outcome */

/**
 * One axis for all cases. It is logarithmic in the ratio, so that one large change leaves room for
 * the thresholds.
 * @param {Outcome[]} outcomes
 */
export function changeAxis(outcomes) {
  const position = (/** @type {number} */ change) => Math.log1p(Math.max(change, -0.99));
  let low = position(-0.005),
    high = position(0.005);
  for (const one of outcomes) {
    // A wide interval runs off the plot rather than squeezing the rest.
    const change = one.change ?? 0,
      reach = 2 * (one.threshold ?? 0);
    const slack = Math.max(Math.abs(change) / 2, 2 * reach);
    low = Math.min(
      low,
      position(-Math.min(reach, 0.5)),
      position(Math.max(one.low ?? change, change - slack)),
    );
    high = Math.max(high, position(reach), position(Math.min(one.high ?? change, change + slack)));
  }
  const at = (/** @type {number} */ change) =>
    Math.max(0, Math.min(100, 4 + (92 * (position(change) - low)) / (high - low)));
  const ticks = [0];
  const candidates =
    high - low > 1
      ? [-0.9, -0.75, -0.5, 1, 0.5, 2, 4, 9, 99, 999]
      : ticksBetween(Math.expm1(low), Math.expm1(high));
  for (const tick of candidates)
    if (
      at(tick) > 3 &&
      at(tick) < 97 &&
      ticks.every((other) => Math.abs(at(other) - at(tick)) > 13)
    )
      ticks.push(tick);
  return { at, ticks };
}

/** @param {Outcome} outcome @param {ReturnType<changeAxis>} axis @param {string} colour */
export function intervalPlot({ change, low, high, threshold, from_zero }, { at, ticks }, colour) {
  const x = (/** @type {number} */ value) => `${at(value)}%`;
  return svg(
    "svg",
    { class: `interval ${colour}`, "aria-hidden": true },
    threshold !== null &&
      svg("rect", {
        class: "band",
        x: x(-threshold),
        height: "100%",
        width: `${at(threshold) - at(-threshold)}%`,
      }),
    ...ticks.map((tick) =>
      svg("line", { class: tick ? "rule" : "zero", x1: x(tick), x2: x(tick), y2: "100%" }),
    ),
    low !== null &&
      svg("line", { class: "span", x1: x(low), x2: x(high ?? Infinity), y1: "50%", y2: "50%" }),
    change !== null && svg("circle", { cx: x(change), cy: "50%", r: 4 }),
    from_zero && svg("text", { x: "100%", y: "70%", "text-anchor": "end" }, "→"),
  );
}

/** @param {ReturnType<changeAxis>} axis */
export function axisLabels({ at, ticks }) {
  return svg(
    "svg",
    { class: "interval" },
    ...ticks.map((tick) =>
      svg(
        "text",
        { x: `${at(tick)}%`, y: "68%", "text-anchor": "middle" },
        `${signed(tick * 100, amount)}%`,
      ),
    ),
  );
}
