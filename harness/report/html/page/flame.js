// A flame graph that can be explored with a pointer or with the keyboard.
import { html } from "./dom.js";
import { ROW_PX, layOut, paint } from "./flame_canvas.js";

/** @typedef {import("./tree.js").Call} Call */

/**
 * @typedef {object} Presenter
 * @property {(call: Call) => import("./flame_canvas.js").Look} look
 * @property {(call: Call) => string[]} facts
 * @property {(call: Call) => void} [chosen]
 */

const KEYS = "Click or Enter zooms · Esc resets · arrows move · Ctrl+wheel or +/− scales · drag pans";
const DRAG_PX = 4;

export class Flame {
  /** @param {Call} root @param {Presenter} presenter */
  constructor(root, presenter) {
    this.root = this.cursor = root;
    this.presenter = presenter;
    this.from = 0;
    this.to = root.width;
    this.dragged = 0;
    /** @type {?Call} */
    this.hovered = null;
    /** @type {?(name: string) => boolean} */
    this.matches = null;
    /** @type {import("./flame_canvas.js").Box[][]} */
    this.rows = [];

    this.canvas = html("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": `Flame graph. ${KEYS}`,
      pointerdown: () => { this.dragged = 0; },
      pointermove: (event) => this.point(event),
      pointerleave: () => this.hover(null),
      click: (event) => this.dragged < DRAG_PX && this.zoom(this.callAt(event)),
      wheel: (event) => this.wheel(event),
      keydown: (event) => this.press(event),
    });
    // The canvas stays as tall as the window at most, however deep the stacks are.
    this.sheet = html("div", {}, this.canvas);
    this.scroller = html("div", { class: "flame", scroll: () => this.paint() }, this.sheet);
    this.status = html("p", { class: "status", role: "status" });
    this.tip = html("div", { class: "tip", hidden: true });
    this.reset = html("button", { click: () => this.zoom(this.root) }, "Reset zoom");
    this.element = html("div", {}, html("div", { class: "bar" }, this.status, this.reset),
      this.scroller, html("p", { class: "hint" }, KEYS), this.tip);
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.element);
    document.addEventListener("themechange", () => this.paint());
    this.show(root, presenter);
  }

  /** @param {Call} root @param {Presenter} presenter */
  show(root, presenter) {
    this.root = root;
    this.presenter = presenter;
    this.zoom(root);
  }

  /** @param {?(name: string) => boolean} matches */
  search(matches) {
    this.matches = matches;
    this.paint();
  }

  draw() {
    const pixels = this.sheet.clientWidth;
    if (!pixels) return;
    this.rows = layOut(this.root, this.from, this.to, pixels);
    // It only grows, so that what is below it does not jump about.
    const height = Math.max(this.rows.length * ROW_PX, this.scroller.clientHeight);
    this.sheet.style.height = `${height}px`;
    this.canvas.style.height = `${this.scroller.clientHeight}px`;
    this.reset.disabled = this.to - this.from >= this.root.width;
    this.paint();
  }

  paint() {
    paint(this.canvas, this.rows, this.scroller.scrollTop, this.presenter.look, this.matches,
      [this.hovered, this.cursor]);
  }

  /** @param {number} from @param {number} span */
  view(from, span) {
    span = Math.min(span, this.root.width);
    this.from = Math.max(0, Math.min(from, this.root.width - span));
    this.to = this.from + span;
    this.draw();
  }

  /** @param {number} factor @param {number} pivot From 0, at the left, to 1. */
  scale(factor, pivot) {
    const old = this.to - this.from, span = Math.max(old * factor, this.root.width * 1e-9);
    this.view(this.from + (old - span) * pivot, span);
  }

  /** @param {?Call} call */
  zoom(call) {
    if (!call) return;
    this.hover(null);
    this.view(call.start, call.width);
    this.move(call);
    this.presenter.chosen?.(call);
  }

  /** Puts the cursor on a call, and brings it into view. @param {?Call} [call] */
  move(call) {
    if (!call) return;
    this.cursor = call;
    this.status.replaceChildren(html("code", {}, call.routine.name),
      ` ${this.presenter.facts(call).join(" · ")}`);
    if (!this.rows[call.depth]?.some((box) => box.call === call)) this.view(call.start, call.width);
    const y = call.depth * ROW_PX, { scrollTop, clientHeight } = this.scroller;
    this.scroller.scrollTop = Math.min(y, Math.max(scrollTop, y + ROW_PX - clientHeight));
    this.paint();
  }

  /** @param {MouseEvent} event @returns {?Call} */
  callAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.scroller.scrollTop) / ROW_PX)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.call ?? null;
  }

  /** @param {?Call} call */
  hover(call) {
    if (call === this.hovered) return;
    this.hovered = call;
    this.tip.hidden = !call;
    if (call)
      this.tip.replaceChildren(html("code", {}, call.routine.name),
        ...this.presenter.facts(call).map((fact) => html("div", {}, fact)));
    this.paint();
  }

  /** @param {PointerEvent} event */
  point(event) {
    if (event.buttons === 1 && (this.dragged += Math.abs(event.movementX)) >= DRAG_PX) {
      const span = this.to - this.from;
      this.view(this.from - event.movementX * span / this.sheet.clientWidth, span);
    }
    this.hover(this.callAt(event));
    const { offsetWidth, offsetHeight, style } = this.tip;
    const fitsBelow = event.clientY + offsetHeight + 24 < innerHeight;
    style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - offsetWidth - 24))}px`;
    style.top = `${event.clientY + (fitsBelow ? 18 : -offsetHeight - 10)}px`;
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.scale(Math.exp(Math.max(-0.4, Math.min(0.4, event.deltaY / 100))),
      event.offsetX / this.sheet.clientWidth);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { cursor } = this;
    const siblings = cursor.parent?.children ?? [];
    const pivot = Math.max(0, Math.min(1, (cursor.start - this.from) / (this.to - this.from)));
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.move(cursor.parent),
      ArrowDown: () => this.move(cursor.children[0]),
      ArrowLeft: () => this.move(siblings[siblings.indexOf(cursor) - 1]),
      ArrowRight: () => this.move(siblings[siblings.indexOf(cursor) + 1]),
      Enter: () => this.zoom(cursor),
      Backspace: () => this.zoom(cursor.parent),
      Escape: () => this.zoom(this.root),
      "+": () => this.scale(0.5, pivot),
      "=": () => this.scale(0.5, pivot),
      "-": () => this.scale(2, pivot),
    };
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }
}

/** @param {[string, string][]} entries The name of a colour, and what it means. */
export function legend(entries) {
  return html("p", { class: "legend" }, ...entries.map(([colour, meaning]) => {
    const [name, pattern = ""] = colour.split(" ");
    return html("span", {}, html("i", { class: pattern, style: `--swatch: var(--${name})` }), meaning);
  }));
}
