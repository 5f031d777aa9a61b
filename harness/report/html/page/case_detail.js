// One case of a comparison: its figures, its culprits with their source, and its stacks.
import { figureOf, hasChange, tagsBeside } from "./case_list.js";
import { region } from "./controls.js";
import { Difference } from "./difference.js";
import { bringNear, card, hint, html } from "./dom.js";
import { choiceOf } from "./finder.js";
import { amount, caseName, sampledFormat, sentenceCase, signed } from "./format.js";
import { shortName } from "./names.js";
import { sourcePair } from "./source_pair.js";
import { go, state } from "./state.js";
import { meter, nameButton, table } from "./table.js";

/** @typedef {import("./types.js").Change} Change */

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

/**
 * The culprits, and the source of one. That has its own key, so that nothing above the graph
 * changes size when a frame is chosen.
 * @param {Change} one
 */
function culpritsOf({ culprits, listing }) {
  const most = Math.max(...culprits.map((culprit) => Math.abs(culprit.gain)));
  const chosen = () => culprits[Number(state("culprit"))] ?? culprits[0];
  const source = region(["culprit"], () => {
    const culprit = chosen(),
      lines = listing.filter((line) => line.function === culprit.function);
    return [
      lines.length
        ? sourcePair(lines, culprit, sampledFormat(culprit.unit))
        : hint(
            "Source is kept for culprits with a line, when both sides were built from their sources.",
          ),
    ];
  });
  const button = (/** @type {import("./types.js").Culprit} */ culprit) => {
    const name = culprit.function;
    const click = () => {
      go({ culprit: `${culprits.indexOf(culprit) || ""}`, ...choiceOf({ name }) });
      bringNear(source);
    };
    return nameButton(shortName(name), click, "", name);
  };
  const list = table(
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
      { heading: "Culprit", kind: "wrapped", cell: button },
      { heading: "Line", kind: "words", cell: placeOfCulprit },
    ],
    culprits,
    { id: "culprits", chosen: { keys: ["culprit"], row: chosen } },
  );
  return [list, source];
}

/** @param {import("./types.js").Outcome} outcome @param {string} horizon */
function outcomeLine(outcome, horizon) {
  const [base, head] = [figureOf(outcome, "base"), figureOf(outcome, "head")];
  const facts = [
    outcome.word,
    base && `base ${base}`,
    head && `head ${head}`,
    hasChange(outcome) && `${outcome.change_text} ${outcome.bounds_text}`,
    hasChange(outcome) &&
      outcome.threshold !== null &&
      `threshold ${amount(outcome.threshold * 100, 3)}%`,
    horizon !== "-" && `horizon ${horizon}`,
  ];
  return html(
    "p",
    { class: "note muted" },
    `${outcome.title}: ${facts.filter(Boolean).join(" · ")}`,
  );
}

/**
 * Why figures that seem to disagree do not.
 * @param {Change} one
 * @param {import("./types.js").Outcome} first
 */
function reconciled({ culprits, unit, method }, { base, head, change, low, high }) {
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
function whyNoStacks({ outcomes: [{ verdict }], method }) {
  if (verdict === "slower" || verdict === "faster")
    return method === "stored"
      ? "Saved results have no stacks. Compare two revisions or two artifact folders for them."
      : "There are no stacks: this run took no samples of the change.";
  if (verdict === "same") return "It did not change, so it was not sampled.";
  if (verdict === "inconclusive") return "No change was proved, so it was not sampled.";
  return verdict === "changed-result"
    ? "Its answer changed, which stacks cannot explain."
    : "It was not measured on both sides, so there is nothing to compare.";
}

/** @param {Change} one @param {string} metric The comparison's first. */
export function caseCards(one, metric) {
  const difference = one.stacks && new Difference(one, one.stacks);
  const note = one.note || (one.method_text && sentenceCase(one.method_text));
  const first = one.outcomes.find((outcome) => outcome.metric === metric) ?? one.outcomes[0];
  return [
    card(
      "",
      html("div", { class: "title" }, html("h2", {}, caseName(one)), ...tagsBeside(one)),
      ...(one.method === "shares" ? [] : one.outcomes).map((outcome) =>
        outcomeLine(outcome, outcome === first ? one.horizon_text : "-"),
      ),
      note && html("p", { class: "note" }, note),
      ...(one.culprits.length ? culpritsOf(one) : []),
      ...reconciled(one, first),
      !difference && hint(whyNoStacks(one)),
    ),
    difference?.card(),
    difference?.pane(),
  ];
}
