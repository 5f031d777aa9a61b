// The page of a comparison: every case against its threshold, and the chosen case in detail.
import { ticksBetween } from "./chart.js";
import { differenceOf } from "./difference.js";
import { card, hint, html, svg, textCard } from "./dom.js";
import { amount, caseName, metricFormat, sampledTime, signed } from "./format.js";
import { gridCard, lede } from "./sheet.js";
import { meter, nameButton, table } from "./table.js";

/** @typedef {import("./types.js").Change} Change */

// What needs attention comes first. Each has a colour, and a sign for those who cannot tell them.
/** @type {Record<string, [string, string]>} */
const VERDICTS = {
  "changed-result": ["worse", "≠"],
  slower: ["worse", "▲"],
  failed: ["worse", "×"],
  faster: ["better", "▼"],
  inconclusive: ["muted", "?"],
  removed: ["muted", "−"],
  skipped: ["muted", "·"],
  added: ["muted", "+"],
  same: ["muted", "="],
};

/** @param {Change} one */
function urgency(one) {
  return Object.keys(VERDICTS).indexOf(one.verdict);
}

/**
 * One axis for all cases. It is logarithmic in the ratio, so that one large change leaves room for
 * the thresholds.
 * @param {Change[]} cases
 */
function changeAxis(cases) {
  const position = (/** @type {number} */ change) => Math.log1p(Math.max(change, -0.99));
  let low = position(-0.005), high = position(0.005);
  for (const one of cases) {
    // A wide interval runs off the plot rather than squeezing the rest.
    const change = one.change ?? 0, reach = 2 * (one.threshold ?? 0);
    const slack = Math.max(Math.abs(change) / 2, 2 * reach);
    low = Math.min(low, position(-Math.min(reach, 0.5)),
      position(Math.max(one.low ?? change, change - slack)));
    high = Math.max(high, position(reach), position(Math.min(one.high ?? change, change + slack)));
  }
  const at = (/** @type {number} */ change) =>
    Math.max(0, Math.min(100, 4 + 92 * (position(change) - low) / (high - low)));
  const ticks = [0];
  const candidates = high - low > 1
    ? [-0.9, -0.75, -0.5, 1, 0.5, 2, 4, 9, 99, 999]
    : ticksBetween(Math.expm1(low), Math.expm1(high));
  for (const tick of candidates)
    if (at(tick) > 3 && at(tick) < 97 && ticks.every((other) => Math.abs(at(other) - at(tick)) > 11))
      ticks.push(tick);
  return { at, ticks };
}

/** @param {Change} one @param {ReturnType<changeAxis>} axis */
function intervalPlot({ change, low, high, threshold, verdict, from_zero }, { at, ticks }) {
  const x = (/** @type {number} */ value) => `${at(value)}%`;
  return svg("svg", { class: `interval ${VERDICTS[verdict][0]}`, "aria-hidden": true },
    threshold !== null && svg("rect", { class: "band", x: x(-threshold), height: "100%",
      width: `${at(threshold) - at(-threshold)}%` }),
    ...ticks.map((tick) =>
      svg("line", { class: tick ? "rule" : "zero", x1: x(tick), x2: x(tick), y2: "100%" })),
    low !== null && high !== null &&
      svg("line", { class: "span", x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
    change !== null && svg("circle", { cx: x(change), cy: "50%", r: 4 }),
    from_zero && svg("text", { x: "100%", y: "70%", "text-anchor": "end" }, "→"));
}

/** @param {Change[]} cases @param {string} metric @param {(one: Change) => void} choose */
function casesCard(cases, metric, choose) {
  const axis = changeAxis(cases);
  const figure = (/** @type {?number} */ value) => (value === null ? "–" : metricFormat(metric)(value));
  const plot = table([
    { heading: "Case", kind: "wrapped", key: caseName,
      cell: (one) => nameButton(caseName(one), () => choose(one)) },
    { heading: "Base", kind: "figure", key: (one) => one.base_figure ?? -1,
      cell: (one) => figure(one.base_figure) },
    { heading: "Head", kind: "figure", key: (one) => one.head_figure ?? -1,
      cell: (one) => figure(one.head_figure) },
    { heading: "Change", kind: "figure", key: (one) => (one.from_zero ? Infinity : one.change ?? 0),
      cell: (one) => one.change_text },
    { heading: "95% interval", kind: "muted", cell: (one) => one.bounds_text },
    { heading: "", kind: "plot", cell: (one) => intervalPlot(one, axis) },
    { heading: "Horizon", kind: "muted", cell: (one) => one.horizon_text },
    { heading: "Verdict", key: urgency, cell: ({ verdict, accepted }) =>
      html("span", { class: VERDICTS[verdict][0] },
        `${VERDICTS[verdict][1]} ${verdict}${accepted ? " (accepted)" : ""}`) },
  ], cases);
  plot.querySelector("th.plot")?.append(svg("svg", { class: "interval" }, ...axis.ticks.map((tick) =>
    svg("text", { x: `${axis.at(tick)}%`, y: "68%", "text-anchor": "middle" },
      `${signed(tick * 100, amount)}%`))));
  return card("", html("div", { class: "short" }, plot),
    hint("The shaded band is the threshold. A case has changed when its whole interval lies outside."));
}

/** @param {Change} one */
function caseCards(one) {
  const difference = one.stacks && differenceOf(one, one.stacks);
  const most = Math.max(...one.culprits.map((culprit) => Math.abs(culprit.ns_per_op)));
  const culprits = one.culprits.length > 0 && table([
    { heading: "Per iteration", kind: "figure", cell: ({ ns_per_op: ns }) =>
      meter(signed(ns, sampledTime), Math.abs(ns) / most, ns > 0 ? "more" : "less") },
    { heading: "Culprit", kind: "name", cell: ({ function: name }) =>
      (difference ? nameButton(name, () => difference.find(name)) : html("code", {}, name)) },
  ], one.culprits);
  return [
    card(caseName(one), one.note && html("p", { class: "note" }, one.note), culprits,
      !difference && hint("There are no stacks: a case is sampled only when it has changed, " +
        "on a host that allows it.")),
    ...(difference?.cards ?? []),
  ];
}

/** @param {import("./types.js").ComparisonData} data */
export function comparisonPage({ cases, hosts, is_gate, metric, sheet, stopped }) {
  const sorted = [...cases].sort((a, b) =>
    urgency(a) - urgency(b) || Math.abs(b.change ?? 0) - Math.abs(a.change ?? 0));
  const detail = html("div", { role: "region", "aria-label": "Chosen case" });
  const choose = (/** @type {Change} */ one) => {
    detail.replaceChildren(...caseCards(one));
    detail.firstElementChild?.scrollIntoView({ block: "nearest" });
  };
  if (sorted.length) detail.append(...caseCards(sorted.find((one) => one.stacks) ?? sorted[0]));
  return [
    lede(sheet),
    stopped && html("p", { class: "notice" }, stopped[0].toUpperCase() + stopped.slice(1)),
    (is_gate || cases.length > 1) && casesCard(sorted, metric, choose),
    ...sheet.grids.filter((grid) => grid.heading !== "case")
      .map((grid) => gridCard(grid, grid.heading === "figure" ? "Counters" : grid.heading)),
    detail,
    hosts.some(Boolean) && html("details", {}, html("summary", {}, "Hosts"),
      html("div", { class: "pair" },
        ...hosts.map((host, side) => host && textCard(host, side ? "Head: " : "Base: ")))),
  ];
}
