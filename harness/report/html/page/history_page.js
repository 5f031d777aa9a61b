// The page of `history`: each case over the commits, with its steps marked.
import { lineChart } from "./chart.js";
import { moreButton, region, searchBox, shownCount } from "./controls.js";
import { bringNear, card, grouped, hint, html } from "./dom.js";
import { amount, caseName, metricFormat, percent, plural, signed } from "./format.js";
import { go, state } from "./state.js";
import { nameButton, table } from "./table.js";

/** @typedef {import("./types.js").HistoryData} HistoryData */
/** @typedef {import("./types.js").Series} Series */
/** @typedef {ReturnType<stepsOf>[0]} PlacedStep */

// How far above its highest lasting level a lone figure may stretch the axis.
const MOST_STRETCH = 3;
const FEWEST_SERIES = 24;

/**
 * Each result by its commit, or by its file if the commit does not tell it apart.
 * @param {HistoryData} data
 */
function resultNames({ results }) {
  const byCommit = grouped(results, (entry) => entry.commit);
  return results.map(({ commit, file }) =>
    commit && byCommit.get(commit)?.length === 1 ? commit.slice(0, 8) : file.replace(/\.json$/, ""),
  );
}

/** The newest first, and then the largest. @param {HistoryData} data @param {string[]} names */
function stepsOf({ cases, results }, names) {
  const places = new Map(results.map((entry, index) => [entry.file, index]));
  return cases
    .flatMap((series) =>
      [...series.steps, series.unconfirmed ?? []].flat().map((step) => {
        const x = places.get(step.file) ?? 0,
          rises = step.after > step.before;
        return {
          ...step,
          series,
          x,
          at: names[x],
          from: names[places.get(step.previous.file) ?? 0],
          isConfirmed: step !== series.unconfirmed,
          kind: rises ? "worse" : "better",
          size: Math.abs(Math.log(step.after / step.before)),
          text: `${rises ? "▲" : "▼"} ${step.change === null ? "from 0" : signed(step.change, percent)}`,
        };
      }),
    )
    .sort((a, b) => b.x - a.x || b.size - a.size);
}

/**
 * @param {Series} series
 * @param {PlacedStep[]} steps Its own.
 * @param {HistoryData} data
 * @param {string[]} names
 */
function seriesCard(series, steps, { results, metric }, names) {
  const format = metricFormat(metric);
  const points = series.values.map((y, x) => ({
    x,
    y,
    title: `${names[x]} ${results[x].date ?? ""}: ${y === null ? "not measured" : format(y)}`,
  }));
  const marks = [...steps]
    .sort((a, b) => b.size - a.size)
    .map(({ x, text, at, kind, isConfirmed }) => ({
      x,
      kind,
      text: isConfirmed ? `${text} at ${at.slice(-16)}` : `${text}, not confirmed yet`,
    }));
  const values = series.values.flatMap((value) => value ?? []);
  const level = values.reduce(
    (most, value, index) => Math.max(most, Math.min(value, values[index - 1] ?? 0)),
    0,
  );
  const isStretched =
    level > 0 &&
    values.length > 3 &&
    values.slice(0, -1).some((value) => value > MOST_STRETCH * level);
  return card(
    caseName(series),
    lineChart({
      id: caseName(series),
      lines: [{ name: "", style: 0, points }],
      labels: names.map((name, x) => ({ x, text: name.slice(-16) })),
      marks,
      format,
      xKind: "sequence",
      xTitle: "oldest to newest",
      ceiling: isStretched ? Math.max(1.5 * level, values.at(-1) ?? 0) : Infinity,
    }),
  );
}

/**
 * Brings the case's chart to the front, with that step's result chosen.
 * @param {PlacedStep} step
 */
function stepButton({ series, x }) {
  const name = caseName(series);
  return nameButton(name, () => {
    go({ case: name, search: "", chart: name, point: `0.${x}` });
    bringNear(document.querySelector(".charts"));
  });
}

/** @param {PlacedStep[]} steps @param {string} metric */
function stepsCard(steps, metric) {
  const format = metricFormat(metric);
  return (
    steps.length > 0 &&
    card(
      "Steps",
      html(
        "div",
        { class: "short" },
        table(
          [
            {
              heading: "Case",
              kind: "wrapped",
              key: (step) => caseName(step.series),
              cell: stepButton,
            },
            {
              heading: "Change",
              kind: "figure",
              key: (step) => step.change ?? Infinity,
              cell: (step) => html("span", { class: step.kind }, step.text),
            },
            {
              heading: "Before",
              kind: "figure",
              key: (step) => step.before,
              cell: (step) => format(step.before),
            },
            {
              heading: "After",
              kind: "figure",
              key: (step) => step.after,
              cell: (step) => format(step.after),
            },
            {
              heading: "Between",
              kind: "words",
              key: (step) => step.x,
              cell: (step) => html("code", {}, `${step.from}..${step.at}`),
            },
            {
              heading: "Date",
              key: (step) => step.date ?? "",
              cell: (step) => step.date?.slice(0, 10),
            },
            {
              heading: "",
              kind: "note",
              cell: (step) =>
                [!step.isConfirmed && "not confirmed yet", step.reason].filter(Boolean).join("; "),
            },
          ],
          steps,
        ),
      ),
    )
  );
}

/** @param {PlacedStep | undefined} step @param {number} threshold */
function newestStep(step, threshold) {
  if (!step)
    return html(
      "p",
      {},
      `No step of ${amount(threshold * 100)}% or more stands out from the noise.`,
    );
  return html(
    "p",
    {},
    "Newest step: ",
    stepButton(step),
    " ",
    html("b", { class: step.kind }, step.text),
    ` between ${step.from} and ${step.at}. `,
    step.isConfirmed
      ? "Later results confirm it."
      : "Not confirmed yet: only the newest result shows it.",
    step.reason && ` It ${step.reason}.`,
  );
}

/** @param {HistoryData} data */
export function historyPage(data) {
  const order = { git: "commit", date: "date", name: "name" }[data.order];
  const names = resultNames(data),
    steps = stepsOf(data, names),
    bySeries = grouped(steps, (step) => step.series);
  const charts = region(["search", "case", "charts"], () => {
    const ordered = [
      ...new Set([
        ...data.cases.filter((series) => caseName(series) === state("case")),
        ...bySeries.keys(),
        ...data.cases,
      ]),
    ];
    const wanted = state("search").trim().toLowerCase();
    const found = ordered.filter((series) => caseName(series).toLowerCase().includes(wanted));
    const cards = found
      .slice(0, shownCount("charts", FEWEST_SERIES))
      .map((series) => seriesCard(series, bySeries.get(series) ?? [], data, names));
    return [
      html("div", { class: "charts" }, ...cards),
      !!wanted && !found.length && card("", hint("No case matches the search.")),
      moreButton("charts", FEWEST_SERIES, found.length),
    ];
  });
  return [
    html("div", { class: "answer" }, newestStep(steps[0], data.threshold)),
    html(
      "p",
      { class: "lede" },
      `${plural(data.results.length, "result")}, in order of ${order}. ` +
        `Cases with a step of ${amount(data.threshold * 100)}% or more: ${bySeries.size} of ${data.cases.length}.`,
    ),
    stepsCard(steps, data.metric),
    html("div", { class: "bar" }, searchBox("Search cases")),
    charts,
    ...data.skipped.map(({ file, reason }) => hint(`Skipped ${file}: ${reason}`)),
  ];
}
