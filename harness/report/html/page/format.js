// Figures as text, in no locale, as the terminal has them.

/** A whole number. @param {number} value */
export function count(value) {
  return `${value}`.replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} value */
export function amount(value, digits = 4) {
  return Math.abs(value) >= 10 ** digits
    ? count(Math.round(value))
    : `${Number(value.toPrecision(digits))}`;
}

/** @param {number} ns */
export function duration(ns, digits = 4) {
  const units = ["ns", "us", "ms", "s"];
  let unit = 0;
  for (; Math.abs(Number(ns.toPrecision(digits))) >= 1000 && unit < 3; unit++) ns /= 1000;
  return `${amount(ns, digits)} ${units[unit]}`;
}

/** Sampling does not give four digits. @param {string} unit @returns {(value: number) => string} */
export function sampledFormat(unit) {
  return (value) => (unit === "ns" ? duration(value, 3) : `${amount(value, 3)} ${unit}`);
}

/** @type {Record<string, number>} */
const UNIT_SIZES = {
  us: 1e3,
  ms: 1e6,
  s: 1e9,
  min: 6e10,
  KiB: 2 ** 10,
  MiB: 2 ** 20,
  GiB: 2 ** 30,
  TiB: 2 ** 40,
};

/** The value in a text such as "1,024" or "3.1 us", to sort by. @param {string} text */
export function figureIn(text) {
  const [, digits, unit] = /([+-]?\d[\d,.]*) ?(\w*)/.exec(text) ?? [];
  return digits ? parseFloat(digits.replaceAll(",", "")) * (UNIT_SIZES[unit] ?? 1) : -Infinity;
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(share * 100).toFixed(1)}%`;
}

/** @param {number} value @param {(size: number) => string} format */
export function signed(value, format) {
  return (value > 0 ? "+" : value < 0 ? "−" : "") + format(Math.abs(value));
}

/** @param {number} number @param {string} noun */
export function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** A clause as a sentence. @param {string} clause */
export function sentenceCase(clause) {
  return `${clause[0].toUpperCase()}${clause.slice(1)}.`;
}

/** @param {string} metric @returns {(value: number) => string} */
export function metricFormat(metric) {
  if (metric === "memory") return (value) => `${amount(value / 2 ** 20, 4)} MiB`;
  return (value) => (metric === "time" ? duration(value) : amount(value, 6));
}

/** @param {{operation: string, scenario: string}} one */
export function caseName(one) {
  return `${one.operation}/${one.scenario}`;
}
