// The page of a comparison: what stops the gate, every case, and the chosen case in detail.
import { caseCards } from "./case_detail.js";
import {
  FEWEST_CASES,
  caseButton,
  casesCard,
  hasChange,
  tagsBeside,
  tagsOf,
  verdictOf,
} from "./case_list.js";
import { disclosure, region } from "./controls.js";
import { grouped, html } from "./dom.js";
import { caseName, count, sentenceCase } from "./format.js";
import { gridCard, lede, textCard } from "./sheet.js";
import { state } from "./state.js";

/** @typedef {import("./types.js").Change} Change */

const MOST_ANSWERS = 3;

/** @param {Change} one */
function isPlain(one) {
  return (
    !one.exit_code && one.outcomes.every(({ verdict }) => verdict === "same") && !tagsOf(one).length
  );
}

/** @param {Change[]} alike Cases of which there is the same to say. */
function answerLine([one, ...others]) {
  const [worst] = one.outcomes;
  const isSized = worst.verdict === "slower" || worst.verdict === "faster";
  const text =
    worst.verdict === "inconclusive" && hasChange(worst)
      ? `${worst.change_text} ${worst.bounds_text}`
      : one.summary;
  const namesVerdict = isSized || text.toLowerCase().includes(worst.word);
  return html(
    "p",
    {},
    caseButton(one),
    others.length > 0 && ` and ${count(others.length)} more`,
    " ",
    verdictOf(one, namesVerdict ? "" : one.verdict_text),
    `${namesVerdict ? "" : " "}${text}`,
    ...tagsBeside(one),
  );
}

/** @param {Change[]} cases @param {import("./types.js").ComparisonData} data */
function gateAnswer(cases, { stopped, is_complete }) {
  const passes = is_complete ? "The gate passes." : "So far, no case stops the gate.";
  const notable = cases.filter((one) =>
    stopped ? one.exit_code : one.outcomes[0].verdict !== "same",
  );
  const alike = grouped(notable, (one) =>
    hasChange(one.outcomes[0]) ? one : `${one.verdict_text} ${one.summary}`,
  );
  return html(
    "div",
    { class: `answer ${stopped ? "stopped" : ""}` },
    html("p", {}, html("b", {}, stopped ? sentenceCase(stopped) : passes)),
    ...[...alike.values()].slice(0, stopped ? MOST_ANSWERS : 1).map(answerLine),
  );
}

/** @param {import("./types.js").ComparisonData} data */
export function comparisonPage(data) {
  const { hosts, is_gate, metric, sheet, warnings } = data;
  const cases = [...data.cases].sort((a, b) => Number(isPlain(a)) - Number(isPlain(b)));
  const byName = new Map(cases.map((one) => [caseName(one), one]));
  const chosen = () => byName.get(state("case")) ?? cases[0];
  const closing = warnings.reduce((rest, warning) => rest.replace(warning, ""), sheet.closing);
  return [
    is_gate && cases.length > 0 && gateAnswer(cases, data),
    ...warnings.map((warning) => html("p", { class: "notice" }, warning)),
    cases.length > (is_gate ? 0 : 1) && casesCard(cases, chosen),
    lede({ ...sheet, closing }),
    cases.length > 0 &&
      region(["case"], () => caseCards(chosen(), metric), {
        class: "case",
        role: "region",
        "aria-label": "Chosen case",
      }),
    ...sheet.grids.map((grid, index) =>
      grid.heading === "figure"
        ? gridCard(grid, "Counters", index)
        : gridCard({ ...grid, heading: "case" }, grid.heading, index, FEWEST_CASES),
    ),
    hosts.some(Boolean) &&
      disclosure(
        "Hosts",
        "hosts",
        html(
          "div",
          { class: "pair" },
          ...hosts.map((host, side) => host && textCard(host, side ? "Head: " : "Base: ")),
        ),
      ),
  ];
}
