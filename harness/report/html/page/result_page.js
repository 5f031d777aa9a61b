// The page of `bench`: time against each varied parameter.
import { lineChart } from "./chart.js";
import { card, grouped, hint, html, paged, textCard } from "./dom.js";
import { caseName, duration } from "./format.js";
import { gridCard, lede, notesCard } from "./sheet.js";

/** @typedef {import("./types.js").Measurement} Measurement */
/** @typedef {{name: string, cases: Measurement[]}} Sweep Cases that differ in one parameter. */

const LONGEST_LABEL = 16;

/** @param {Measurement} one @param {string} name */
function otherParams(one, name) {
  return Object.entries(one.params).filter(([other]) => other !== name)
    .map(([other, value]) => `${other} = ${value}`).join(", ");
}

/** Scenarios with the same parameters are told apart by the rest of their names. @param {Sweep} sweep */
function families({ name, cases }) {
  if (grouped(cases, (one) => `${one.operation}/${one.params[name]}`).size === cases.length)
    return [cases];
  return [...grouped(cases, ({ scenario, params }) => {
    const value = `${params[name]}`, at = scenario.lastIndexOf(value);
    return at < 0 ? scenario : `${scenario.slice(0, at)}/${scenario.slice(at + value.length)}`;
  }).values()];
}

/** Numeric parameters come first. @param {Measurement[]} all @returns {Sweep[]} */
function sweepsOf(all) {
  const timed = all.filter((one) => one.ns_per_op !== null);
  const isNumeric = (/** @type {Sweep} */ { name, cases }) =>
    Number(typeof cases[0].params[name] === "number");
  return [...new Set(timed.flatMap((one) => Object.keys(one.params)))].flatMap((name) => {
    const having = timed.filter((one) => Object.hasOwn(one.params, name));
    return [...grouped(having, (one) => otherParams(one, name)).values()]
      .flatMap((cases) => families({ name, cases }))
      .filter((cases) => grouped(cases, (one) => one.params[name]).size > 1)
      .map((cases) => ({ name, cases }));
  }).sort((a, b) => isNumeric(b) - isNumeric(a));
}

/** @param {Sweep} sweep @param {string[]} operations All of them, so that each keeps its look. */
function sweepCard({ name, cases }, operations) {
  const values = [...new Set(cases.map((one) => one.params[name]))];
  const isNumeric = values.every((value) => typeof value === "number");
  const xOf = (/** @type {typeof values[0]} */ value) => (isNumeric ? +value : values.indexOf(value));
  const lines = [...grouped(cases, (one) => one.operation)].map(([operation, own]) => ({
    name: operation,
    style: operations.indexOf(operation),
    points: own.map((one) => ({
      x: xOf(one.params[name]),
      y: Number(one.ns_per_op),
      low: one.ns_per_op_low,
      high: one.ns_per_op_high,
      title: `${caseName(one)}: ${duration(Number(one.ns_per_op))}`,
    })).sort((a, b) => a.x - b.x),
  }));
  const labels = values.map((value) => ({
    x: xOf(value),
    text: `${value}`.length > LONGEST_LABEL ? `${`${value}`.slice(0, LONGEST_LABEL)}…` : `${value}`,
  })).sort((a, b) => a.x - b.x);
  return card(`Time against ${name}`, hint(otherParams(cases[0], name)),
    lineChart({ lines, labels, xTitle: name, format: duration }));
}

/** @param {import("./types.js").ResultData} data */
export function resultPage({ cases, host, sheet }) {
  const operations = [...new Set(cases.map((one) => one.operation))];
  const sweeps = sweepsOf(cases), charts = html("div", { class: "charts" });
  return [
    lede(sheet),
    sweeps.length ? charts : hint("No parameter varies among these cases, so there is no plot."),
    paged(charts, sweeps, 12, (sweep) => sweepCard(sweep, operations)),
    ...sheet.grids.map((grid) => gridCard(grid, "Every case")),
    notesCard(sheet),
    host && html("details", {}, html("summary", {}, "Host"), textCard(host)),
  ];
}
