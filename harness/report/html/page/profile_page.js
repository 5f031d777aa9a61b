// The page of one profile.
import { card, hint, html, matcher, searchBox, textCard } from "./dom.js";
import { Explorer } from "./explorer.js";
import { percent, plural } from "./format.js";
import { matchingWeight, unpack, weightOf } from "./stacks.js";
import { Tabs } from "./tabs.js";
import { timelineCard } from "./timeline.js";
import { bottomUp, topDown } from "./tree.js";

/** @typedef {import("./types.js").ProfileData} ProfileData */

/** @param {ProfileData} data */
function headline({ figures, grade: { level, findings }, remarks, timeline }) {
  const note = findings.length ? plural(findings.length, "finding") : "nothing to improve";
  const tiles = [...figures, { label: "Grade", value: level, note }].map((figure) =>
    html("div", {}, html("dt", {}, figure.label), html("dd", {}, figure.value),
      html("dd", { class: "muted" }, figure.note)));
  return [
    html("dl", { class: "figures" }, ...tiles),
    remarks && html("p", { class: "notice" }, remarks),
    ...findings.map(({ seen, remedy }) =>
      html("p", { class: "notice" }, html("b", {}, seen), html("br"), `Remedy: ${remedy}`)),
    timeline && timelineCard(timeline),
  ];
}

/** @param {import("./stacks.js").Profile} profile @param {() => void} change */
function threadFilter({ threads, weight }, change) {
  const busy = threads.filter((thread) => thread.weight).sort((a, b) => b.weight - a.weight);
  const filter = html("select", { "aria-label": "Thread", change },
    html("option", { value: "" }, `All ${plural(busy.length, "thread")}`),
    ...busy.map((one) => html("option", { value: one.index },
      `${one.name}${one.tid > 0 ? ` (${one.tid})` : ""} · ${percent(one.weight / weight)}`)));
  filter.hidden = busy.length < 2;
  return filter;
}

/** @param {ProfileData} data */
export function profilePage(data) {
  const facts = [data.counters, data.host].flatMap((text) => (text ? [textCard(text)] : []));
  const factsView = { element: html("div", { class: "pair" }, ...facts) };
  const whole = unpack(data.stacks, true);
  if (!whole.weight)
    return [...headline(data), card("", hint("There are no samples to show.")), factsView.element];

  const nsPerWeight = data.sampled_ns_per_op && data.sampled_ns_per_op / whole.weight;
  let explorer = new Explorer(whole, data.sources, nsPerWeight);
  /** @type {[string, () => import("./tabs.js").View][]} */
  const views = [
    ["Flame graph", () => explorer.flameView(topDown)],
    ["Bottom-up", () => explorer.flameView(bottomUp)],
    ["Functions", () => explorer.functionsView()],
    ["Source", () => explorer.sourceView()],
  ];
  if (facts.length)
    views.push([data.counters ? `Counters${data.host ? " and host" : ""}` : "Host", () => factsView]);
  const tabs = new Tabs(views);

  const found = html("output", { class: "muted" });
  const countMatches = () => {
    const weight = tabs.matches && matchingWeight(explorer.profile, tabs.matches);
    found.value = weight === null ? "" : weight ? `${explorer.cost(weight)} matches` : "No match";
  };
  const search = searchBox((text) => {
    tabs.matches = matcher(text);
    tabs.show();
    countMatches();
  });

  const narrow = () => {
    const profile = inlined.checked ? whole : unpack(data.stacks, false);
    const tallies = profile.tallies.filter((one) => !thread.value || one.thread === +thread.value);
    explorer = new Explorer({ ...profile, tallies, weight: weightOf(tallies) }, data.sources,
      nsPerWeight);
    tabs.refresh();
    countMatches();
  };
  const thread = threadFilter(whole, narrow);
  const inlined = html("input", { type: "checkbox", checked: true, change: narrow });
  const hasInlined = whole.stacks.some((stack) => stack.routine.inlined);

  tabs.show();
  return [
    ...headline(data),
    html("nav", { class: "bar" }, tabs.list, found, search, thread,
      hasInlined && html("label", {}, inlined, " Inlined frames")),
    tabs.panel,
  ];
}
