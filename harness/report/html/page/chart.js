// Line charts, drawn at the size at which they are shown. A click or the arrow keys give any value.
import { extent, scaleOf, spaced, valueAxis } from "./axis.js";
import { html, svg } from "./dom.js";
import { follow, go, state } from "./state.js";

/**
 * @typedef {{x: number, y: ?number, low?: ?number, high?: ?number, title: string}} Point A null `y` is a gap.
 * @typedef {{name: string, style: number, points: Point[]}} Line
 *
 * @typedef {object} Chart
 * @property {string} id Its own, in the page.
 * @property {Line[]} lines
 * @property {{x: number, text: string}[]} labels Of the x axis.
 * @property {string} xTitle
 * @property {"amounts" | "sequence" | "names"} xKind
 * @property {(value: number) => string} format
 * @property {{x: number, text: string, kind: string}[]} [marks] The most important first.
 * @property {number} [ceiling] Values above it are outliers, and are drawn at the edge.
 * @property {?number} [limit] A value to rule across.
 * @property {number} [height]
 */

const MARGINS = { left: 72, right: 16, top: 38, bottom: 46 };
const LINE_COLOURS = 6;
const MOST_MARKERS = 120;
const SHAPES = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.5-3.5h7v7h-7z",
  "M0-5l5 8.5h-10z",
  "M0-5l5 5-5 5-5-5z",
  "M0 5l5-8.5h-10z",
];
const DASHES = ["none", "7 4", "2 4", "10 3 2 3"];

/** With its marker, no two of the first 120 lines look alike. @param {number} style */
function inkOf(style) {
  return (
    `color: var(--line-${style % LINE_COLOURS}); ` +
    `--dashes: ${DASHES[Math.floor(style / LINE_COLOURS) % DASHES.length]}`
  );
}

/** @param {number} style @param {string} transform @param {SVGElement[]} children */
function marker(style, transform, ...children) {
  return svg("path", { class: "mark", d: SHAPES[style % SHAPES.length], transform }, ...children);
}

/** @param {string} content @param {number} x @param {number} y */
function chartText(content, x, y, anchor = "middle", kind = "") {
  return svg("text", { x, y, "text-anchor": anchor, class: kind }, content);
}

/** @param {Chart} chart @param {number} width */
function frameOf({ lines, xKind, ceiling = Infinity, limit, height = 300 }, width) {
  const points = lines.flatMap((line) => line.points),
    across = extent(points.map((point) => point.x));
  across.isLog &&= xKind === "amounts";
  // Against a linear x, a logarithmic y would make steady growth look as if it levelled off.
  const up = valueAxis(
    [limit, ...points.map((point) => point.y)].flatMap((y) =>
      typeof y === "number" ? Math.min(y, ceiling) : [],
    ),
    across.isLog || xKind !== "amounts",
  );
  const bottom = height - MARGINS.bottom,
    right = width - MARGINS.right,
    rise = scaleOf(up, bottom, MARGINS.top);
  return {
    across,
    up,
    width,
    height,
    bottom,
    right,
    x: scaleOf(across, MARGINS.left + 14, right - 14),
    y: (/** @type {?number} */ value) => rise(Math.max(up.low, Math.min(value ?? 0, up.high))),
  };
}

/** @param {Line} line @param {Chart} chart @param {ReturnType<frameOf>} frame */
function seriesOf({ style, points }, { xKind, format, ceiling = Infinity }, { x, y }) {
  const isOn = (/** @type {Point | undefined} */ point) =>
    typeof point?.y === "number" && point.y <= ceiling;
  const path = points
    .map((point, index) =>
      isOn(point) ? `${isOn(points[index - 1]) ? "L" : "M"}${x(point.x)} ${y(point.y)}` : "",
    )
    .join("");
  const isDense = points.length > MOST_MARKERS;
  return svg(
    "g",
    { class: "series", style: inkOf(style) },
    xKind !== "names" && svg("path", { class: "span", d: path }),
    ...points.flatMap((point, index) => {
      const at = x(point.x),
        isAlone = !isOn(points[index - 1]) && !isOn(points[index + 1]);
      if (point.y === null) return !isDense && chartText("×", at, y(0) - 3, "middle", "gap");
      if (!isOn(point))
        return chartText(`↑ ${format(point.y)}`, at - 4, MARGINS.top + 8, "start", "outlier");
      return [
        !!point.low &&
          !!point.high &&
          svg("line", { x1: at, x2: at, y1: y(point.low), y2: y(point.high) }),
        (!isDense || isAlone) &&
          marker(
            style,
            `translate(${at} ${y(point.y)}) scale(${points.length > 50 ? 0.5 : 1})`,
            svg("title", {}, point.title),
          ),
      ];
    }),
  );
}

/** @param {Chart} chart @param {ReturnType<frameOf>} frame */
function drawingOf(chart, frame) {
  const { lines, labels, xTitle, format, marks = [], limit } = chart;
  const { across, up, x, y, width, bottom, right } = frame,
    { left, top } = MARGINS;
  const logs = [across.isLog && "x", up.isLog && "y"].filter(Boolean).join(" and ");
  const rule = (/** @type {string} */ kind, /** @type {number} */ at) =>
    svg("line", { class: kind, x1: left, x2: right, y1: y(at), y2: y(at) });
  const firstRow = spaced(marks, x, width);
  const secondRow = spaced(
    marks.filter((one) => !firstRow.some((other) => other.x === one.x)),
    x,
    width,
  );
  const ticks = up.ticks.filter(
    (_, index) => bottom - top > 100 || !index || index === up.ticks.length - 1,
  );
  return [
    ...ticks.flatMap((tick) => [
      rule("rule", tick),
      chartText(tick ? format(tick) : "0", left - 8, y(tick) + 4, "end"),
    ]),
    ...spaced([...labels.slice(-1), ...labels], x, width).map((one) =>
      chartText(one.text, one.at, bottom + 19),
    ),
    chartText(xTitle + (logs && ` (logarithmic ${logs})`), width / 2, bottom + 40),
    ...(typeof limit === "number" ? [rule("step", limit)] : []),
    ...marks.map((one) =>
      svg("line", {
        class: `step ${one.kind}`,
        x1: x(one.x),
        x2: x(one.x),
        y1: top - 4,
        y2: bottom,
      }),
    ),
    ...[firstRow, secondRow].flatMap((row, index) =>
      row.map((one) => chartText(one.text, one.at, top - 9 - 15 * index, "middle", one.kind)),
    ),
    ...lines.map((line) => seriesOf(line, chart, frame)),
  ];
}

/** @param {Chart} chart */
export function lineChart(chart) {
  const { id, lines } = chart;
  let frame = frameOf(chart, 600);
  const chosen = () => (state("chart") === id ? state("point").split(".").map(Number) : []);
  const choose = (/** @type {number} */ line, /** @type {number} */ index, isStep = true) =>
    lines[line]?.points[index] && go({ chart: id, point: `${line}.${index}` }, isStep);

  const plot = svg("svg", {
    class: "chart",
    height: frame.height,
    role: "application",
    tabindex: 0,
    "aria-label": `${lines.map((line) => line.name).join(", ")} against ${chart.xTitle}. Arrow keys give the values.`,
    click: ({ clientX, clientY }) => {
      const box = plot.getBoundingClientRect();
      const [nearest] = lines
        .flatMap(({ points }, line) =>
          points.map((point, index) => ({
            line,
            index,
            distance: Math.hypot(
              box.x + frame.x(point.x) - clientX,
              box.y + frame.y(point.y) - clientY,
            ),
          })),
        )
        .sort((a, b) => a.distance - b.distance);
      choose(nearest?.line, nearest?.index);
    },
    keydown: (event) => {
      const [line = 0, index] = chosen(),
        last = lines[0].points.length - 1,
        at = index ?? last;
      /** @type {Record<string, [number, number]>} */
      const moves = {
        ArrowLeft: [line, (index ?? last + 1) - 1],
        ArrowRight: [line, (index ?? -1) + 1],
        ArrowUp: [line - 1, at],
        ArrowDown: [line + 1, at],
        Home: [line, 0],
        End: [line, last],
      };
      if (!moves[event.key]) return;
      event.preventDefault();
      choose(...moves[event.key], false);
    },
  });
  const ring = svg("circle", { class: "ring", r: 8 }),
    status = html("p", { class: "reading", role: "status" });
  const point = () => {
    const [line, index] = chosen(),
      one = lines[line]?.points[index];
    status.textContent = one?.title ?? "Click a point, or use the arrow keys, for its value.";
    ring.setAttribute(
      "transform",
      one ? `translate(${frame.x(one.x)} ${frame.y(one.y)})` : "scale(0)",
    );
  };
  const draw = () => {
    plot.replaceChildren(...drawingOf(chart, frame), ring);
    point();
  };
  draw();

  const names = lines
    .filter((line) => line.name)
    .map(({ name, style }) =>
      html(
        "span",
        {},
        svg(
          "svg",
          { viewBox: "-16 -6 32 12", style: inkOf(style) },
          svg("path", { class: "span", d: "M-16 0h32" }),
          marker(style, "scale(1)"),
        ),
        name,
      ),
    );
  if (
    lines.some(
      (line) => line.points.length <= MOST_MARKERS && line.points.some((one) => one.y === null),
    )
  )
    names.push(html("span", {}, "× not measured"));
  const element = html("div", {}, plot, status, html("p", { class: "legend" }, ...names));
  new ResizeObserver(() => {
    if (!element.clientWidth || element.clientWidth === frame.width) return;
    frame = frameOf(chart, element.clientWidth);
    draw();
  }).observe(element);
  return follow(element, ["chart", "point"], point);
}
