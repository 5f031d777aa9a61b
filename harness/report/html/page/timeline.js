// What a watched process did around its trigger: a chart for each figure.
import { ticksBetween } from "./axis.js";
import { lineChart } from "./chart.js";
import { card, html } from "./dom.js";
import { amount, signed } from "./format.js";

/** @type {Record<string, {title: string, scale: number, unit: string}>} */
const STRIP_FIGURES = {
  cpu: { title: "CPU", scale: 100, unit: "%" },
  rss: { title: "Memory", scale: 2 ** -20, unit: " MiB" },
  faults: { title: "Page faults", scale: 1, unit: "/s" },
  steal: { title: "Steal", scale: 100, unit: "%" },
  throttled: { title: "Throttled", scale: 100, unit: "%" },
};

/** @param {import("./types.js").Timeline} timeline */
export function timelineCard({ heading, seconds, series }) {
  const when = (/** @type {number} */ time) => `${signed(time, amount)} s`;
  const labels = ticksBetween(Math.min(seconds[0] ?? 0, -0.1), Math.max(seconds.at(-1) ?? 0, 0))
    .filter((time) => time >= seconds[0])
    .map((x) => ({ x, text: when(x) }));
  const strips = series.map(({ name, limit, values }) => {
    const { title, scale, unit } = STRIP_FIGURES[name];
    const format = (/** @type {number} */ value) => amount(value, 3) + unit;
    const points = values.map((value, index) => ({
      x: seconds[index],
      y: value === null ? null : value * scale,
      title: `${when(seconds[index])}: ${value === null ? "not read" : format(value * scale)}`,
    }));
    return lineChart({
      id: name,
      lines: [{ name: "", style: 0, points }],
      labels,
      format,
      height: 160,
      xTitle: title + (limit === null ? "" : `, against a limit of ${format(limit * scale)}`),
      xKind: "amounts",
      limit: limit === null ? null : limit * scale,
      marks: [{ x: 0, text: "Trigger", kind: "worse" }],
    });
  });
  return card(heading, html("div", { class: "charts timeline" }, ...strips));
}
