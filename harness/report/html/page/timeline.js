// What a watched process did around its trigger: a strip for each figure, on one axis of time.
import { ticksBetween } from "./chart.js";
import { card, svg } from "./dom.js";
import { amount, signed } from "./format.js";

/** @typedef {import("./types.js").Timeline} Timeline */

const STRIP = { width: 1200, left: 170, right: 1180, top: 22, height: 56, gap: 16 };

/** @type {Record<string, {title: string, scale: number, unit: string}>} */
const STRIP_FIGURES = {
  cpu: { title: "CPU", scale: 100, unit: "%" },
  rss: { title: "Memory", scale: 2 ** -20, unit: " MiB" },
  faults: { title: "Page faults", scale: 1, unit: "/s" },
  steal: { title: "Steal", scale: 100, unit: "%" },
  throttled: { title: "Throttled", scale: 100, unit: "%" },
};

/** @param {string} content @param {number} x @param {number} y */
function stripText(content, x, y, anchor = "end", kind = "") {
  return svg("text", { x, y, "text-anchor": anchor, class: kind }, content);
}

/** @param {Timeline["series"][0]} series @param {number[]} xs @param {number} top */
function strip({ name, limit, values }, xs, top) {
  const { left, right, height } = STRIP, bottom = top + height;
  const { title, scale, unit } = STRIP_FIGURES[name];
  const format = (/** @type {number} */ value) => amount(value * scale, 3) + unit;
  const high = values.reduce((most, value) => Math.max(most ?? 0, value ?? 0), limit) || 1 / scale;
  const y = (/** @type {number} */ value) => bottom - height * value / high;
  // A gap in the readings is a gap in the line.
  const path = values.map((value, i) => value === null
    ? "" : `${typeof values[i - 1] === "number" ? "L" : "M"}${xs[i]} ${y(value)}`).join("");
  return svg("g", {},
    stripText(title, 0, top + height / 2 + 4, "start", "name"),
    stripText(format(high), left - 8, top + 4),
    stripText("0", left - 8, bottom + 2),
    ...[top, bottom].map((at) => svg("line", { class: "rule", x1: left, x2: right, y1: at, y2: at })),
    limit !== null && svg("line", { class: "step", x1: left, x2: right, y1: y(limit), y2: y(limit) },
      svg("title", {}, `The limit: ${format(limit)}`)),
    svg("g", { class: "series" }, svg("path", { class: "span", d: path })));
}

/** @param {Timeline} timeline */
export function timelineCard({ heading, seconds, series }) {
  const { width, left, right, top, height, gap } = STRIP;
  const first = Math.min(seconds[0] ?? 0, -0.1), last = Math.max(seconds.at(-1) ?? 0, 0);
  const x = (/** @type {number} */ time) => left + (right - left) * (time - first) / (last - first);
  const bottom = top + series.length * (height + gap) - gap;
  return card(heading, svg("svg", { class: "chart timeline", viewBox: `0 0 ${width} ${bottom + 24}`,
    role: "img", "aria-label": "The figures before and after the trigger" },
  ...series.map((one, index) => strip(one, seconds.map(x), top + index * (height + gap))),
  ...ticksBetween(first, last).map((time) =>
    stripText(`${signed(time, amount)} s`, x(time), bottom + 19, "middle")),
  svg("line", { class: "step worse", x1: x(0), x2: x(0), y1: top - 6, y2: bottom }),
  stripText("Trigger", x(0), top - 10, "middle", "worse")));
}
