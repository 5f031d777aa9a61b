// The page of `history`: each case over the commits, with its steps marked.
import { lineChart } from "./chart.js";
import { card, hint, html, matcher, paged, searchBox } from "./dom.js";
import { amount, caseName, metricFormat, percent, plural, signed } from "./format.js";
import { table } from "./table.js";

/** @typedef {import("./types.js").Entry} Entry */
/** @typedef {import("./types.js").HistoryData} HistoryData */

/** @param {Entry} entry */
function entryName({ commit, file }) {
  return commit?.slice(0, 8) ?? file.replace(/\.json$/, "");
}

/** @param {import("./types.js").Step} step */
function stepText({ change, after, before }) {
  return `${after > before ? "▲" : "▼"} ${change === null ? "from 0" : signed(change, percent)}`;
}

/** @param {import("./types.js").Series} series @param {HistoryData} data */
function seriesCard(series, { results, metric }) {
  const format = metricFormat(metric);
  const points = results.flatMap((entry, x) => {
    const y = series.values[x];
    return y === null ? [] : [{ x, y, title: `${entryName(entry)} ${entry.date ?? ""}: ${format(y)}` }];
  });
  const marks = series.steps.map((step) => ({
    x: results.findIndex((entry) => entry.file === step.file),
    text: `${stepText(step)} at ${entryName(step)}`,
    kind: step.after > step.before ? "worse" : "better",
  }));
  const labels = results.map((entry, x) => ({ x, text: entryName(entry).slice(-16) }));
  return card(caseName(series), lineChart(
    { lines: [{ name: "", style: 0, points }], labels, marks, format, xTitle: "oldest to newest" }));
}

/** @param {HistoryData} data */
function stepsCard({ cases, metric }) {
  const format = metricFormat(metric);
  const steps = cases.flatMap((series) => series.steps.map((step) => ({ ...step, series })));
  return steps.length > 0 && card("Steps", table([
    { heading: "Case", kind: "wrapped", key: (step) => caseName(step.series),
      cell: (step) => caseName(step.series) },
    { heading: "Change", kind: "figure", key: (step) => step.change ?? Infinity, cell: (step) =>
      html("span", { class: step.after > step.before ? "worse" : "better" }, stepText(step)) },
    { heading: "Before", kind: "figure", cell: (step) => format(step.before) },
    { heading: "After", kind: "figure", cell: (step) => format(step.after) },
    { heading: "Between", cell: (step) =>
      html("code", {}, `${entryName(step.previous)}..${entryName(step)}`) },
    { heading: "Date", key: (step) => step.date ?? "", cell: (step) => step.date?.slice(0, 10) },
    { heading: "", kind: "note", cell: (step) => step.reason },
  ], steps));
}

/** @param {HistoryData} data */
export function historyPage(data) {
  const order = { git: "commit", date: "date", name: "name" }[data.order];
  const stepped = data.cases.filter((series) => series.steps.length);
  const ordered = [...stepped, ...data.cases.filter((series) => !series.steps.length)];
  const charts = html("div", { class: "charts" }), more = html("div");
  const show = (/** @type {string} */ text) => more.replaceChildren(paged(charts,
    ordered.filter((series) => matcher(text)?.(caseName(series)) ?? true), 24,
    (series) => seriesCard(series, data)));
  show("");
  return [
    html("p", { class: "lede" }, `${plural(data.results.length, "result")}, in order of ${order}. ` +
      `Cases with a step of ${amount(data.threshold * 100)}% or more: ${stepped.length} of ` +
      `${data.cases.length}.`),
    stepsCard(data),
    html("div", { class: "bar" }, searchBox(show, "Search cases")),
    charts,
    more,
    ...data.skipped.map(({ file, reason }) => hint(`Skipped ${file}: ${reason}`)),
  ];
}
