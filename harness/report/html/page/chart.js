// Line charts. Lines differ in their marks as well as their colours.
import { html, svg } from "./dom.js";

/**
 * @typedef {{x: number, y: number, low?: ?number, high?: ?number, title: string}} Point
 * @typedef {{name: string, style: number, points: Point[]}} Line
 *
 * @typedef {object} Chart
 * @property {Line[]} lines With one point at least, between them.
 * @property {{x: number, text: string}[]} labels Of the x axis, in order, from end to end.
 * @property {string} xTitle
 * @property {(value: number) => string} format
 * @property {{x: number, text: string, kind: string}[]} [marks]
 */

const PLOT = { width: 600, height: 290, left: 76, right: 540, top: 24, bottom: 240 };
const LETTER_PX = 7;
const LINE_COLOURS = 6;
const SHAPES = ["M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "M-3.5-3.5h7v7h-7z", "M0-5l5 8.5h-10z",
  "M0-5l5 5-5 5-5-5z", "M0 5l5-8.5h-10z"];

/** About five round numbers. @param {number} low @param {number} high */
export function ticksBetween(low, high) {
  const rough = (high - low) / 6, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** @param {number[]} values */
function extent(values) {
  const low = values.reduce((a, b) => Math.min(a, b)), high = values.reduce((a, b) => Math.max(a, b));
  return { low, high, isLog: low > 0 && high / low >= 10 };
}

/** @param {ReturnType<extent>} range @param {number} from @param {number} to */
function scaleOf({ low, high, isLog }, from, to) {
  const bend = isLog ? Math.log : Number;
  return (/** @type {number} */ value) =>
    from + (to - from) * (high > low ? (bend(value) - bend(low)) / (bend(high) - bend(low)) : 0.5);
}

/** From 0, unless the values lie so far apart that it is logarithmic. @param {Line[]} lines */
function valueAxis(lines) {
  const { low, high, isLog } = extent(lines.flatMap((line) => line.points.map((point) => point.y)));
  if (!isLog) {
    const top = high * 1.12 || 1;
    return { low: 0, high: top, isLog, ticks: ticksBetween(0, top) };
  }
  const first = Math.floor(Math.log10(low)), last = Math.ceil(Math.log10(high));
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index));
  return { low: 10 ** first, high: 10 ** last, isLog, ticks };
}

/** @param {number} style @param {string} transform @param {SVGElement[]} children */
function marker(style, transform, ...children) {
  return svg("path", { class: "mark", d: SHAPES[style % SHAPES.length], transform }, ...children);
}

/** @param {number} style */
function inkOf(style) {
  return `color: var(--line-${style % LINE_COLOURS})`;
}

/**
 * Leaves out the texts that would run into the one before.
 * @template {{x: number, text: string}} T
 * @param {T[]} labels @param {(x: number) => number} x
 */
function spaced(labels, x) {
  let free = -Infinity;
  return labels.filter((one) => {
    const half = one.text.length * LETTER_PX / 2 + 10;
    if (x(one.x) - half < free) return false;
    free = x(one.x) + half;
    return true;
  });
}

/** @param {Chart} chart */
export function lineChart({ lines, labels, xTitle, format, marks = [] }) {
  const { width, height, left, right, top, bottom } = PLOT;
  const across = extent(labels.map((one) => one.x)), up = valueAxis(lines);
  const x = scaleOf(across, left + 16, right - 8), y = scaleOf(up, bottom, top);
  const clipped = (/** @type {number} */ value) => y(Math.max(up.low, Math.min(value, up.high)));
  /** @param {string} content @param {number} atX @param {number} atY */
  const text = (content, atX, atY, anchor = "middle", kind = "") =>
    svg("text", { x: atX, y: atY, "text-anchor": anchor, class: kind }, content);
  const logs = [across.isLog && "x", up.isLog && "y"].filter(Boolean).join(" and ");

  const plot = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img",
    "aria-label": `${lines.map((line) => line.name).join(", ")} against ${xTitle}` },
  ...up.ticks.flatMap((tick) => [
    svg("line", { class: "rule", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
    text(tick ? format(tick) : "0", left - 8, y(tick) + 4, "end")]),
  ...spaced(labels, x).map((one) => text(one.text, x(one.x), bottom + 19)),
  text(xTitle + (logs && ` (logarithmic ${logs})`), (left + right) / 2, bottom + 42),
  ...marks.map((one) =>
    svg("line", { class: `step ${one.kind}`, x1: x(one.x), x2: x(one.x), y1: top - 4, y2: bottom })),
  ...spaced(marks, x).map((one) => text(one.text, x(one.x), top - 9, "middle", one.kind)),
  ...lines.map(({ style, points }) => svg("g", { class: "series", style: inkOf(style) },
    svg("polyline", { points: points.map((point) => `${x(point.x)},${y(point.y)}`).join(" ") }),
    ...points.flatMap((point) => [
      !!point.low && !!point.high && svg("line",
        { x1: x(point.x), x2: x(point.x), y1: clipped(point.low), y2: clipped(point.high) }),
      marker(style, `translate(${x(point.x)} ${y(point.y)}) scale(${points.length > 50 ? 0.5 : 1})`,
        svg("title", {}, point.title))]))));
  const names = lines.filter((line) => line.name).map(({ name, style }) => html("span", {},
    svg("svg", { viewBox: "-6 -6 12 12", style: inkOf(style) }, marker(style, "scale(1)")), name));
  return html("div", {}, plot, html("p", { class: "legend" }, ...names));
}
