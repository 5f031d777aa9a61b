// The page of a comparison: every case against its threshold, and the chosen case in detail.
import { ticksBetween } from "./axis.js";
import { region } from "./controls.js";
import { Difference } from "./difference.js";
import { bringNear, card, hint, html, svg, textCard } from "./dom.js";
import { CHOICE_KEYS, choiceButton, choiceOf } from "./finder.js";
import { amount, caseName, metricFormat, sampledFormat, signed } from "./format.js";
import { shortName } from "./names.js";
import { gridCard, lede } from "./sheet.js";
import { go, state } from "./state.js";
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
  return Object.keys(VERDICTS).indexOf(one.worst_verdict);
}

/**
 * One axis for all cases. It is logarithmic in the ratio, so that one large change leaves room for
 * the thresholds.
 * @param {Change[]} cases
 */
function changeAxis(cases) {
  const position = (/** @type {number} */ change) => Math.log1p(Math.max(change, -0.99));
  let low = position(-0.005),
    high = position(0.005);
  for (const one of cases) {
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
      ticks.every((other) => Math.abs(at(other) - at(tick)) > 11)
    )
      ticks.push(tick);
  return { at, ticks };
}

/** @param {Change} one @param {ReturnType<changeAxis>} axis */
function intervalPlot({ change, low, high, threshold, verdict, from_zero }, { at, ticks }) {
  const x = (/** @type {number} */ value) => `${at(value)}%`;
  return svg(
    "svg",
    { class: `interval ${VERDICTS[verdict][0]}`, "aria-hidden": true },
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

/** The state in which it is chosen, with nothing chosen within it. @param {Change} one */
function caseChoice(one) {
  return {
    case: caseName(one),
    ...choiceOf({ name: "" }),
    zoom: "",
    "zoom-up": "",
    "zoom-sides": "",
  };
}

/** @param {Change} one */
function caseButton(one) {
  return nameButton(caseName(one), () => {
    go(caseChoice(one));
    bringNear(document.querySelector(".case"));
  });
}

/** @param {Change} one */
function verdictOf({ worst_verdict, verdict_text, accepted, exit_code }) {
  const [colour, sign] = VERDICTS[worst_verdict];
  return html(
    "span",
    { class: exit_code ? "worse" : colour },
    `${sign} ${verdict_text}${accepted ? " (accepted)" : ""}`,
  );
}

/** @param {Change[]} cases @param {string} metric @param {() => Change} chosen */
function casesCard(cases, metric, chosen) {
  const axis = changeAxis(cases);
  const figure = (/** @type {?number} */ value) =>
    value === null ? "–" : metricFormat(metric)(value);
  const plot = table(
    [
      { heading: "Case", kind: "wrapped", key: caseName, cell: caseButton },
      {
        heading: "Base",
        kind: "figure",
        key: (one) => one.base_figure ?? -1,
        cell: (one) => figure(one.base_figure),
      },
      {
        heading: "Head",
        kind: "figure",
        key: (one) => one.head_figure ?? -1,
        cell: (one) => figure(one.head_figure),
      },
      {
        heading: "Change",
        kind: "figure",
        key: (one) => (one.from_zero ? Infinity : (one.change ?? 0)),
        cell: (one) => one.change_text,
      },
      { heading: "95% interval", kind: "muted", cell: (one) => one.bounds_text },
      { heading: "", kind: "plot", cell: (one) => intervalPlot(one, axis) },
      { heading: "Horizon", kind: "muted extra", cell: (one) => one.horizon_text },
      { heading: "Verdict", kind: "verdict", key: urgency, cell: verdictOf },
    ],
    cases,
    { chosen: { keys: ["case", "sort"], row: chosen } },
  );
  plot
    .querySelector("th.plot")
    ?.append(
      svg(
        "svg",
        { class: "interval" },
        ...axis.ticks.map((tick) =>
          svg(
            "text",
            { x: `${axis.at(tick)}%`, y: "68%", "text-anchor": "middle" },
            `${signed(tick * 100, amount)}%`,
          ),
        ),
      ),
    );
  return card(
    "",
    html("div", { class: "short" }, plot),
    hint(
      "The shaded band is the threshold. A case has changed when its whole interval lies outside.",
    ),
  );
}

/** @param {import("./types.js").Culprit} culprit */
function placeOfCulprit(culprit) {
  const { file, line, in_diff, wait, type, through, definition_file, definition_line } = culprit;
  return [
    file && `${file}${line ? `:${line}` : ""}`,
    in_diff !== null && (in_diff ? "changed here" : "not changed"),
    definition_file && `but uses the edited ${definition_file}:${definition_line}`,
    wait ?? type,
    through.length > 0 && `through ${through.map((name) => shortName(name)).join(" and ")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** @param {Change} one @param {Difference | null} difference */
function culpritsTable({ culprits }, difference) {
  const most = Math.max(...culprits.map((culprit) => Math.abs(culprit.gain)));
  return table(
    [
      {
        heading: "Per iteration",
        kind: "figure",
        cell: ({ gain, unit }) =>
          meter(
            signed(gain, sampledFormat(unit)),
            Math.abs(gain) / most,
            gain > 0 ? "more" : "less",
          ),
      },
      {
        heading: "Culprit",
        kind: "wrapped",
        cell: ({ function: name }) =>
          difference ? choiceButton(shortName(name), choiceOf({ name }), "", name) : name,
      },
      { heading: "Line", kind: "words", cell: placeOfCulprit },
    ],
    culprits,
    {
      chosen: {
        keys: CHOICE_KEYS,
        row: () =>
          culprits.find((culprit) => culprit.function === difference?.finder.chosen()?.name),
      },
    },
  );
}

/** Why figures that seem to disagree do not. @param {Change} one */
function reconciled({
  base_figure: base,
  head_figure: head,
  change,
  low,
  high,
  culprits,
  unit,
  method,
}) {
  if (!base || head === null || change === null) return [];
  const ratio = head / base - 1,
    whole = Math.abs(change * base);
  const isApart = ratio * change < 0 || ratio < (low ?? ratio) || ratio > (high ?? ratio);
  return [
    isApart &&
      (method === "turns" || method === "solo") &&
      hint(
        "Base and Head are each side's typical " +
          "figure. The change is not their ratio: it comes from pairs that ran together, which cancels the machine's drift.",
      ),
    culprits.some((one) => one.unit === unit && Math.abs(one.gain) > 1.001 * whole) &&
      hint(
        `A culprit exceeds the whole change of ${sampledFormat(unit)(whole)}. Samples size it less exactly, ` +
          "and other functions may have moved the other way.",
      ),
  ];
}

/** @param {Change} one */
function whyNoStacks({ verdict, method }) {
  if (verdict === "slower" || verdict === "faster")
    return method === "stored"
      ? "Saved results have no stacks. Compare two revisions or two artifact folders for them."
      : "There are no stacks: this metric, or this host, gave no samples.";
  if (verdict === "same") return "It did not change, so it was not sampled.";
  if (verdict === "inconclusive") return "No change was proved, so it was not sampled.";
  return verdict === "changed-result"
    ? "Its answer changed, which stacks cannot explain."
    : "It was not measured on both sides, so there is nothing to compare.";
}

/** @param {Change} one */
function caseCards(one) {
  const difference = one.stacks && new Difference(one, one.stacks);
  return [
    card(
      caseName(one),
      one.note && html("p", { class: "note" }, one.note),
      one.culprits.length > 0 && culpritsTable(one, difference),
      ...reconciled(one),
      !difference && hint(whyNoStacks(one)),
    ),
    difference?.pane(),
    difference?.card(),
  ];
}

/** @param {Change} first @param {?string} stopped */
function gateAnswer(first, stopped) {
  return html(
    "div",
    { class: `answer ${stopped ? "stopped" : ""}` },
    html(
      "p",
      {},
      html(
        "b",
        {},
        stopped ? `${stopped[0].toUpperCase()}${stopped.slice(1)}.` : "The gate passes.",
      ),
    ),
    (first.exit_code > 0 || first.worst_verdict !== "same") &&
      html("p", {}, caseButton(first), " ", verdictOf(first), " ", first.note.split("\n")[0]),
  );
}

/** @param {import("./types.js").ComparisonData} data */
export function comparisonPage({ cases, hosts, is_gate, metric, sheet, stopped }) {
  const sorted = [...cases].sort(
    (a, b) =>
      b.exit_code - a.exit_code ||
      urgency(a) - urgency(b) ||
      Math.abs(b.change ?? 0) - Math.abs(a.change ?? 0),
  );
  const chosen = () => sorted.find((one) => caseName(one) === state("case")) ?? sorted[0];
  return [
    is_gate && cases.length > 0 && gateAnswer(sorted[0], stopped),
    lede(sheet),
    (is_gate || cases.length > 1) && casesCard(sorted, metric, chosen),
    cases.length > 0 &&
      region(["case"], () => caseCards(chosen()), {
        class: "case",
        role: "region",
        "aria-label": "Chosen case",
      }),
    ...sheet.grids
      .filter((grid) => grid.heading !== "case")
      .map((grid, index) =>
        gridCard(grid, grid.heading === "figure" ? "Counters" : grid.heading, index),
      ),
    hosts.some(Boolean) &&
      html(
        "details",
        {},
        html("summary", {}, "Hosts"),
        html(
          "div",
          { class: "pair" },
          ...hosts.map((host, side) => host && textCard(host, side ? "Head: " : "Base: ")),
        ),
      ),
  ];
}
