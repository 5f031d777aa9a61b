// The page of one profile.
import { checkbox, isOn, region, tabs } from "./controls.js";
import { card, hint, html } from "./dom.js";
import { Explorer, siteButton } from "./explorer.js";
import { functionButton, functionSearch } from "./finder.js";
import { percent, plural } from "./format.js";
import { shortName } from "./names.js";
import { textCard } from "./sheet.js";
import { matchingWeight, unpack, weightOf } from "./stacks.js";
import { follow, go, state } from "./state.js";
import { timelineCard } from "./timeline.js";
import { bottomUp, topDown } from "./tree.js";

/** @typedef {import("./types.js").ProfileData} ProfileData */

// The keys that say which samples and frames there are.
const SCOPE_KEYS = ["thread", "inlining", "native"];
// Where most code has no lines, the hottest that is known may be of no account.
const LEAST_LINE_SHARE = 0.05;

/** @param {ProfileData} data @param {import("./dom.js").Child} answer */
function headline({ figures, grade: { level, findings }, remarks, timeline }, answer) {
  const note = findings.length ? plural(findings.length, "finding") : "nothing to improve";
  const tiles = [...figures, { label: "Grade", value: level, note }].map((figure) =>
    html(
      "div",
      {},
      html("dt", {}, figure.label),
      html("dd", {}, figure.value),
      html("dd", { class: "muted" }, figure.note),
    ),
  );
  return [
    html("div", { class: "headline" }, answer, html("dl", { class: "figures" }, ...tiles)),
    remarks && html("p", { class: "notice" }, remarks),
    ...findings.map(({ seen, remedy }) =>
      html("p", { class: "notice" }, html("b", {}, seen), html("br"), `Remedy: ${remedy}`),
    ),
    timeline && timelineCard(timeline),
  ];
}

/** @param {Explorer} explorer */
function hottest(explorer) {
  const {
    data: { sites, breakdowns, missing_lines },
    ranked: [first],
    lines: [line],
  } = explorer;
  /** @param {string} label @param {import("./dom.js").Child[]} rest */
  const say = (label, ...rest) =>
    html("p", {}, html("span", { class: "muted" }, `${label} `), ...rest);
  const site = sites[0]?.rows[0],
    more = breakdowns.map(hint);
  if (site)
    return [
      say(
        "Largest share",
        site.name && siteButton(site),
        " ",
        site.cells
          .filter((cell, index) => cell && (!index || !sites[0].columns[index].is_figure))
          .join(" · "),
      ),
      ...more,
    ];
  const hasLines =
    line && (!missing_lines || line.self > LEAST_LINE_SHARE * explorer.profile.weight);
  return [
    say(
      "Hottest function",
      functionButton(first.routine, { tab: "source" }),
      ` ${explorer.cost(first.self)}`,
    ),
    hasLines &&
      say(
        "Hottest line",
        explorer.lineButton(line, { tab: "source" }),
        ` ${explorer.cost(line.self)} in ${shortName(line.routine.name)}`,
      ),
    ...more,
  ];
}

/**
 * @param {import("./stacks.js").Profile} profile
 * @param {() => string} chosen
 * @param {string} usual
 */
function threadFilter({ threads, weight }, chosen, usual) {
  const busy = threads.filter((thread) => thread.weight).sort((a, b) => b.weight - a.weight);
  const filter = html(
    "select",
    {
      "aria-label": "Thread",
      autocomplete: "off",
      change: () => go({ thread: filter.value === usual ? "" : filter.value }),
    },
    html("option", { value: "all" }, `All ${plural(busy.length, "thread")}`),
    ...busy.map((one) =>
      html(
        "option",
        { value: one.index },
        `${one.name}${one.tid > 0 ? ` (${one.tid})` : ""} · ${percent(one.weight / weight)}`,
      ),
    ),
  );
  filter.hidden = busy.length < 2;
  return follow(filter, ["thread"], () => {
    filter.value = chosen();
  });
}

/** @param {ProfileData} data */
export function profilePage(data) {
  const facts = html(
    "div",
    { class: "pair" },
    ...[data.counters, data.host].map((text) => text && textCard(text)),
  );
  const whole = unpack(data.stacks, true);
  if (!whole.weight)
    return [...headline(data, null), card("", hint("There are no samples to show.")), facts];

  const busy = whole.threads.filter((one) => one.weight);
  const usual = `${busy.find((one) => data.loop_thread && one.tid === data.loop_thread)?.index ?? "all"}`;
  const thread = () =>
    state("thread") === "all" || busy.some((one) => `${one.index}` === state("thread"))
      ? state("thread")
      : usual;
  /** @type {{scope: string, explorer: Explorer} | undefined} */
  let made;
  const explorer = () => {
    const scope = SCOPE_KEYS.map(state).join();
    if (made?.scope === scope) return made.explorer;
    const packed = (!isOn("native", false) && data.interpreted) || data.stacks,
      inlining = isOn("inlining", true);
    const profile = packed === data.stacks && inlining ? whole : unpack(packed, inlining),
      wanted = thread();
    const tallies = profile.tallies.filter((one) => wanted === "all" || one.thread === +wanted);
    made = {
      scope,
      explorer: new Explorer(
        { ...profile, tallies, weight: weightOf(tallies) },
        data,
        data.per_op && data.per_op / whole.weight,
      ),
    };
    return made.explorer;
  };

  const { assembly } = data;
  const { list, panel } = tabs(
    {
      ...(data.sites.length > 0 && {
        [data.unit === "bytes" ? "Allocations" : "Waits"]: () => explorer().sitesView(),
      }),
      "Flame graph": () => explorer().flameView(topDown),
      "Bottom-up": () => explorer().flameView(bottomUp),
      Functions: () => explorer().functionsView(),
      Source: () => explorer().sourceView(),
      ...(assembly && { Instructions: () => explorer().instructionsView(assembly) }),
      ...(facts.hasChildNodes() && {
        [data.counters ? `Counters${data.host ? " and host" : ""}` : "Host"]: () => [facts],
      }),
    },
    [...SCOPE_KEYS, "fold"],
  );
  return [
    ...headline(
      data,
      region(SCOPE_KEYS, () => hottest(explorer()), { class: "answer" }),
    ),
    html(
      "nav",
      { class: "bar" },
      list,
      ...functionSearch(
        () => explorer().finder,
        (found) => explorer().cost(matchingWeight(explorer().profile, found)),
        SCOPE_KEYS,
      ),
      threadFilter(whole, thread, usual),
      whole.stacks.some((stack) => stack.routine.inlined) &&
        checkbox("Inlined frames", "inlining", true),
      data.interpreted && checkbox("Native frames", "native", false),
      checkbox("Fold start-up", "fold", true),
    ),
    panel,
  ];
}
