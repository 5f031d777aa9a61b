// Paints the part of a call tree that is in view.
import { lastParts, shortName } from "./names.js";

/** @typedef {import("./tree.js").Call} Call */
/** @typedef {{call: Call, x: number, width: number}} Box */

/**
 * @typedef {object} Look
 * @property {string} colour The name of a CSS variable.
 * @property {number} strength From 0, grey, to 1.
 * @property {boolean} [hatched]
 * @property {string} [figure] Shown at the right, where there is room.
 */

export const ROW_PX = 21;
const LEAST_PX = 0.5;
const LEAST_ROW_PX = 2; // of its widest frame, so that hairlines do not make the graph tall

/**
 * The boxes of each depth, for the widths from `from` to `to`.
 * @param {Call} root @param {number} from @param {number} to @param {number} pixels
 */
export function layOut(root, from, to, pixels) {
  const scale = pixels / (to - from);
  /** @type {Box[][]} */
  const rows = [];
  for (let calls = [root]; ;) {
    const row = [];
    for (const call of calls) {
      const x = Math.max((call.start - from) * scale, 0);
      const width = Math.min((call.start + call.width - from) * scale, pixels) - x;
      if (width >= LEAST_PX) row.push({ call, x, width });
    }
    if (!row.some((box) => box.width >= LEAST_ROW_PX)) return rows;
    rows.push(row);
    calls = row.flatMap((box) => box.call.children);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} y */
function hatch(pen, { x, width }, y) {
  pen.save();
  pen.beginPath();
  pen.rect(x, y, width - 1, ROW_PX - 1);
  pen.clip();
  pen.beginPath();
  for (let at = x - ROW_PX; at < x + width; at += 7) {
    pen.moveTo(at, y + ROW_PX);
    pen.lineTo(at + ROW_PX, y);
  }
  pen.globalAlpha = 0.3;
  pen.lineWidth = 2;
  pen.stroke();
  pen.restore();
}

/** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} y */
function label(pen, { call, x, width }, y, figure = "") {
  const room = Math.floor((width - 9) / pen.measureText("m").width);
  if (room < 3) return;
  const short = shortName(call.routine.name);
  const name = short.length <= room ? short : lastParts(short, 1);
  const baseline = y + ROW_PX / 2 + 3.5;
  pen.fillText(name.length > room ? `${name.slice(0, room - 1)}…` : name, x + 4, baseline);
  if (figure && name.length + figure.length + 2 <= room)
    pen.fillText(figure, x + width - 5 - pen.measureText(figure).width, baseline);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Box[][]} rows
 * @param {number} top How far it is scrolled.
 * @param {(call: Call) => Look} lookOf
 * @param {?Set<import("./stacks.js").Routine>} matches
 * @param {import("./stacks.js").Routine | undefined} chosen
 * @param {(?Call)[]} outlined
 */
export function paint(canvas, rows, top, lookOf, matches, chosen, outlined) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const style = getComputedStyle(canvas);
  /** @type {Record<string, string>} */
  const known = {};
  const variable = (/** @type {string} */ name) =>
    (known[name] ??= style.getPropertyValue(`--${name}`));
  const [plain, ink, muted, paper, font] = ["frame", "ink", "muted", "card", "mono"].map(variable);
  pen.scale(devicePixelRatio, devicePixelRatio);

  const first = Math.floor(top / ROW_PX);
  for (const box of rows.slice(first, first + canvas.clientHeight / ROW_PX + 2).flat()) {
    const { call, x, width } = box;
    const y = call.depth * ROW_PX - top;
    const look = lookOf(call);
    const found = matches ? call.widthOf((one) => matches.has(one)) / call.width : 0;
    const inside = width > 2 ? width - 1 : width;
    pen.fillStyle = plain;
    pen.fillRect(x, y, inside, ROW_PX - 1);
    pen.globalAlpha = look.strength * (matches ? 0.15 : 1);
    pen.fillStyle = variable(look.colour);
    pen.fillRect(x, y, inside, ROW_PX - 1);
    pen.globalAlpha = 1;
    pen.fillStyle = variable("found");
    pen.fillRect(x, y, inside * found, ROW_PX - 1);
    if (look.hatched && width > 3) {
      pen.strokeStyle = paper;
      hatch(pen, box, y);
    }
    if (width > 24) {
      pen.font = `${call.routine.inlined ? "italic " : ""}12px ${font}`;
      pen.fillStyle = matches && !found ? muted : ink;
      label(pen, box, y, look.figure);
    }
    /** @param {number} share @param {string} colour @param {number} thickness */
    const outline = (share, colour, thickness) => {
      pen.strokeStyle = colour;
      pen.lineWidth = thickness;
      pen.strokeRect(x + 0.75, y + 0.75, Math.max(inside * share - 1.5, 1), ROW_PX - 2.5);
    };
    const ofChosen = call.widthOf((one) => one === chosen) / call.width;
    if (ofChosen < 1 && outlined.includes(call)) outline(1, ink, 1.5);
    if (ofChosen) outline(ofChosen, variable("accent"), 2.5);
  }
}
