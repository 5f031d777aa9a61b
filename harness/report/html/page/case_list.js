// The cases of a comparison, as a list that can be narrowed.
import { region, searchBox } from "./controls.js";
import { bringNear, card, grouped, hint, html } from "./dom.js";
import { choiceOf } from "./finder.js";
import { caseName, count, metricFormat } from "./format.js";
import { axisLabels, changeAxis, intervalPlot } from "./interval_plot.js";
import { follow, go, state } from "./state.js";
import { nameButton, table } from "./table.js";

/** @typedef {import("./types.js").Change} Change */

export const FEWEST_CASES = 10;
const STOPPING = "stop the gate";

// Each has a colour, and a sign for those who cannot tell them.
/** @type {Record<string, [string, string]>} */
const VERDICTS = {
  "changed-result": ["worse", "≠"],
  slower: ["worse", "▲"],
  failed: ["worse", "×"],
  faster: ["better", "▼"],
  inconclusive: ["muted", "?"],
  removed: ["muted", "−"],
  skipped: ["muted", "○"],
  added: ["muted", "+"],
  same: ["muted", "="],
};

/** What a reader should know beside the verdict. @param {Change} one */
export function tagsOf({ accepted, benchmark_changed, layout_only, method }) {
  return [
    accepted && "accepted",
    benchmark_changed && "benchmark changed",
    layout_only && "layout only",
    method === "framework" && "framework driver",
    method === "unchanged" && "not timed",
  ].flatMap((tag) => tag || []);
}

/** @param {Change} one */
export function tagsBeside(one) {
  return tagsOf(one).flatMap((tag) => [" ", html("small", { class: "tag" }, tag)]);
}

/** @param {Change} one */
export function verdictOf({ outcomes, exit_code, verdict_text }, text = verdict_text) {
  const [colour, sign] = VERDICTS[outcomes[0].verdict];
  return html("span", { class: `nowrap ${exit_code ? "worse" : colour}` }, `${sign} ${text}`);
}

/** @param {import("./types.js").Outcome} outcome @param {"base" | "head"} side */
export function figureOf(outcome, side) {
  const value = outcome[side];
  return value === null ? "" : metricFormat(outcome.metric)(value);
}

/** @param {import("./types.js").Outcome} outcome */
export function hasChange({ change, from_zero }) {
  return change !== null || from_zero;
}

/** Chooses it, and nothing within it. @param {Change} one */
export function caseButton(one) {
  return nameButton(caseName(one), () => {
    go({ case: caseName(one), culprit: "", ...choiceOf({ name: "" }) });
    bringNear(document.querySelector(".case"));
  });
}

/** A row has the figures of its worst metric. @param {Change[]} cases @param {() => Change} chosen */
function casesTable(cases, chosen) {
  const axis = changeAxis(cases.map((one) => one.outcomes[0]));
  /** @type {(heading: string, side: "base" | "head") => import("./table.js").Column<Change>} */
  const sideColumn = (heading, side) => ({
    heading,
    kind: "figure side",
    key: (one) => one.outcomes[0][side] ?? -1,
    cell: (one) => figureOf(one.outcomes[0], side),
  });
  const list = table(
    [
      { heading: "Case", kind: "wrapped", key: caseName, cell: caseButton },
      {
        heading: "Verdict",
        kind: "verdict",
        key: (one) => Object.keys(VERDICTS).indexOf(one.outcomes[0].verdict),
        cell: (one) => html("span", {}, verdictOf(one), ...tagsBeside(one)),
      },
      sideColumn("Base", "base"),
      sideColumn("Head", "head"),
      {
        heading: "Change",
        kind: "figure",
        key: ({ outcomes: [worst] }) => (worst.from_zero ? Infinity : (worst.change ?? 0)),
        cell: ({ outcomes: [worst] }) => hasChange(worst) && worst.change_text,
      },
      { heading: "95% interval", kind: "muted", cell: (one) => one.outcomes[0].bounds_text },
      {
        heading: "",
        kind: "plot",
        cell: ({ outcomes: [worst], summary }) =>
          hasChange(worst)
            ? intervalPlot(worst, axis, VERDICTS[worst.verdict][0])
            : summary && html("div", { class: "reason" }, summary),
      },
    ],
    cases,
    {
      fewest: FEWEST_CASES,
      chosen: { keys: ["case"], row: () => cases.find((one) => one === chosen()) },
    },
  );
  if (cases.some((one) => hasChange(one.outcomes[0])))
    list.querySelector("th.plot")?.append(axisLabels(axis));
  return list;
}

/** The cases under each label that can narrow the list. @param {Change[]} cases */
function groupsOf(cases) {
  const labelled = [
    ...cases.filter((one) => one.exit_code).map((one) => ({ one, label: STOPPING })),
    ...cases.map((one) => ({ one, label: one.outcomes[0].word })),
    ...cases.flatMap((one) => tagsOf(one).map((label) => ({ one, label }))),
  ];
  return new Map(
    [...grouped(labelled, ({ label }) => label)].map(([label, group]) => [
      label,
      group.map(({ one }) => one),
    ]),
  );
}

/** @param {Change[]} cases @param {() => Change} chosen */
export function casesCard(cases, chosen) {
  const groups = groupsOf(cases);
  const shown = () => groups.get(state("show")) ?? cases;
  /** @param {[string, Change[]]} group */
  const filter = ([label, own]) => {
    const text = `${count(own.length)} ${label === STOPPING && own.length === 1 ? "stops the gate" : label || "in all"}`;
    const button = html("button", { click: () => go({ show: label, rows: "" }) }, text);
    return follow(button, ["show"], () =>
      button.setAttribute("aria-pressed", `${own === shown()}`),
    );
  };
  const list = region(
    ["show", "search-cases"],
    () => {
      const wanted = state("search-cases").trim().toLowerCase();
      const found = shown().filter((one) => caseName(one).toLowerCase().includes(wanted));
      return [found.length ? casesTable(found, chosen) : hint("No case matches the search.")];
    },
    { class: "cases" },
  );
  return card(
    "",
    cases.length > FEWEST_CASES &&
      html(
        "div",
        { class: "filters", role: "group", "aria-label": "Show" },
        filter(["", cases]),
        ...[...groups].map(filter),
        searchBox("Search cases", "search-cases"),
      ),
    list,
    hint(
      "The shaded band is the threshold. A case has changed when its whole interval lies outside.",
    ),
  );
}
