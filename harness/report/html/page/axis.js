// The scales and labels of charts.

/** @typedef {{low: number, high: number, isLog: boolean}} Range */

const LETTER_PX = 7;
const LONGEST_LABEL = 16;

/** About five round numbers. @param {number} low @param {number} high */
export function ticksBetween(low, high) {
  const rough = (high - low) / 6,
    power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** @param {number[]} values @returns {Range} */
export function extent(values) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  return { low, high, isLog: low > 0 && high / low >= 10 };
}

/** @param {Range} range @param {number} from @param {number} to */
export function scaleOf({ low, high, isLog }, from, to) {
  const bend = isLog ? Math.log : Number;
  return (/** @type {number} */ value) =>
    from + (to - from) * (high > low ? (bend(value) - bend(low)) / (bend(high) - bend(low)) : 0.5);
}

/**
 * From 0, unless it may be logarithmic and the values lie far apart.
 * @param {number[]} values
 * @param {boolean} mayBend
 */
export function valueAxis(values, mayBend) {
  const { low, high, isLog } = extent(values);
  if (!isLog || !mayBend) {
    const top = Math.max(high, 0) * 1.12 || 1;
    return { low: 0, high: top, isLog: false, ticks: ticksBetween(0, top) };
  }
  const first = Math.floor(Math.log10(low)),
    last = Math.ceil(Math.log10(high));
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index));
  return { low: 10 ** first, high: 10 ** last, isLog, ticks };
}

/**
 * Places texts within a width, and leaves out each that would run into one before it in the list.
 * @template {{x: number, text: string}} T
 * @param {T[]} labels @param {(x: number) => number} x @param {number} width
 */
export function spaced(labels, x, width) {
  /** @type {(T & {at: number, half: number})[]} */
  const placed = [];
  for (const one of labels) {
    const half = (one.text.length * LETTER_PX) / 2 + 4,
      at = Math.max(half, Math.min(x(one.x), width - half));
    if (placed.every((other) => Math.abs(other.at - at) > other.half + half))
      placed.push({ ...one, at, half });
  }
  return placed;
}

/** Short labels that still differ. @param {string[]} texts */
export function distinctLabels(texts) {
  /** @param {string} a @param {string} b */
  const shared = (a, b) => [...a].findIndex((letter, index) => letter !== [...b][index]);
  return texts
    .map((text) => {
      const letters = [...text];
      if (letters.length <= LONGEST_LABEL) return text;
      const differs = Math.max(0, ...texts.map((other) => shared(text, other)));
      const from = Math.max(
        0,
        Math.min(differs - LONGEST_LABEL / 2, letters.length - LONGEST_LABEL),
      );
      const to = from + LONGEST_LABEL;
      return `${from ? "…" : ""}${letters.slice(from, to).join("")}${to < letters.length ? "…" : ""}`;
    })
    .map((label, index, all) =>
      all.filter((other) => other === label).length > 1 ? `${index + 1}: ${label}` : label,
    );
}
