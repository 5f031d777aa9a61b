// The page of `bench`: time against each varied parameter.
import { distinctLabels } from "./axis.js";
import { lineChart } from "./chart.js";
import { disclosure, moreButton, region, shownCount } from "./controls.js";
import { card, grouped, hint, html } from "./dom.js";
import { caseName, count, duration, plural } from "./format.js";
import { gridCard, lede, notesCard, textCard } from "./sheet.js";

/** @typedef {import("./types.js").Measurement} Measurement */
/** @typedef {{name: string, cases: Measurement[]}} Sweep Cases that differ in one parameter. */

const FEWEST_SWEEPS = 12;
const MOST_NAMED = 5;

/** @param {Measurement} one @param {string} name */
function otherParams(one, name) {
  return Object.entries(one.params)
    .filter(([other]) => other !== name)
    .map(([other, value]) => `${other} = ${value}`)
    .join(", ");
}

/**
 * Scenarios with the same parameters are told apart by the rest of their names.
 * @param {Sweep} sweep
 */
function families({ name, cases }) {
  if (grouped(cases, (one) => `${one.operation}/${one.params[name]}`).size === cases.length)
    return [cases];
  return [
    ...grouped(cases, ({ scenario, params }) => {
      const value = `${params[name]}`,
        at = scenario.lastIndexOf(value);
      return at < 0 ? scenario : `${scenario.slice(0, at)}/${scenario.slice(at + value.length)}`;
    }).values(),
  ];
}

/** Numeric parameters come first. @param {Measurement[]} all @returns {Sweep[]} */
function sweepsOf(all) {
  const isNumeric = (/** @type {Sweep} */ { name, cases }) =>
    Number(typeof cases[0].params[name] === "number");
  return [...new Set(all.flatMap((one) => Object.keys(one.params)))]
    .flatMap((name) => {
      const having = all.filter((one) => Object.hasOwn(one.params, name));
      return [...grouped(having, (one) => otherParams(one, name)).values()]
        .flatMap((cases) => families({ name, cases }))
        .filter(
          (cases) =>
            grouped(cases, (one) => one.params[name]).size > 1 &&
            cases.some((one) => one.ns_per_op !== null),
        )
        .map((cases) => ({ name, cases }));
    })
    .sort((a, b) => isNumeric(b) - isNumeric(a));
}

/** @param {Sweep} sweep @param {string[]} operations All of them, so that each keeps its look. */
function sweepCard({ name, cases }, operations) {
  const values = [...new Set(cases.map((one) => one.params[name]))];
  const isNumeric = values.every((value) => typeof value === "number");
  if (isNumeric) values.sort((a, b) => +a - +b);
  const xs = values.map((value, index) => (isNumeric ? +value : index));
  const lines = [...grouped(cases, (one) => one.operation)].map(([operation, own]) => ({
    name: operation,
    style: operations.indexOf(operation),
    points: values.map((value, index) => {
      const one = own.find((other) => other.params[name] === value),
        y = one?.ns_per_op ?? null;
      const [low, high] = [one?.ns_per_op_low, one?.ns_per_op_high];
      const figure =
        y === null
          ? `not measured${one?.failure ? `: ${one.failure}` : ""}`
          : duration(y) + (low && high ? ` [${duration(low)}, ${duration(high)}]` : "");
      return {
        x: xs[index],
        y,
        low,
        high,
        title: `${one ? caseName(one) : operation}, ${name} = ${value}: ${figure}`,
      };
    }),
  }));
  const labels = distinctLabels(values.map(String)).map((text, index) => ({ x: xs[index], text }));
  return card(
    `Time against ${name}`,
    hint(otherParams(cases[0], name)),
    lineChart({
      lines,
      labels,
      id: `${name} ${caseName(cases[0])}`,
      xTitle: name,
      xKind: isNumeric ? "amounts" : "names",
      format: duration,
    }),
  );
}

/** @param {Measurement[]} all @param {Sweep[]} sweeps */
function leftOut(all, sweeps) {
  if (!sweeps.length) return hint("No parameter varies among these cases, so there is no plot.");
  // A line has one point for each value.
  const plotted = new Set(
    sweeps.flatMap(({ name, cases }) =>
      [...grouped(cases, (one) => `${one.operation}/${one.params[name]}`).values()].map(
        ([first]) => first,
      ),
    ),
  );
  const names = all.filter((one) => !plotted.has(one)).map(caseName),
    more = names.length - MOST_NAMED;
  return (
    names.length > 0 &&
    html(
      "p",
      { class: "lede" },
      `The plots leave out ${plural(names.length, "case")}: ${names.slice(0, MOST_NAMED).join(", ")}`,
      more > 0 && ` and ${count(more)} more`,
      ". A plot needs measured cases that differ in just one parameter. The table has every case.",
    )
  );
}

/** @param {import("./types.js").ResultData} data */
export function resultPage({ cases, host, sheet }) {
  const operations = [...new Set(cases.map((one) => one.operation))];
  const sweeps = sweepsOf(cases);
  const charts = () =>
    sweeps.slice(0, shownCount("charts", FEWEST_SWEEPS)).map((one) => sweepCard(one, operations));
  return [
    lede(sheet),
    region(["charts"], charts, { class: "charts" }),
    moreButton("charts", FEWEST_SWEEPS, sweeps.length),
    leftOut(cases, sweeps),
    ...sheet.grids.map((grid, index) => gridCard(grid, "Every case", index)),
    notesCard(sheet),
    host && disclosure("Host", "host", textCard(host)),
  ];
}
