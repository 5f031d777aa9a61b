// A flame graph that can be explored with a pointer or with the keyboard.
import { html } from "./dom.js";
import { CHOICE_KEYS, choiceOf } from "./finder.js";
import { ROW_PX, layOut, paint } from "./flame_canvas.js";
import { shortName } from "./names.js";
import { follow, go, state } from "./state.js";

/** @typedef {import("./tree.js").Call} Call */

/**
 * @typedef {object} Presenter
 * @property {(call: Call) => import("./flame_canvas.js").Look} look
 * @property {(call: Call) => string[]} facts
 */

const KEYS =
  "Click or Enter zooms · Esc resets · arrows move · Ctrl+wheel or +/− scales · drag pans";
const DRAG_PX = 4;
const LEAST_SHOWN = 0.02; // of the whole, or the graph zooms to the chosen function
const ROOT_PATH = "all";

export class Flame {
  /**
   * @param {Call} root
   * @param {string} key Of its zoom in the state: the path of the cursor, then "@" and the range
   * unless that is the cursor's own. Nothing but the state moves either.
   * @param {import("./finder.js").Finder} finder
   * @param {Presenter} presenter
   */
  constructor(root, key, finder, presenter) {
    this.root = this.cursor = root;
    this.key = key;
    this.finder = finder;
    this.presenter = presenter;
    this.from = 0;
    this.to = root.width;
    this.dragged = 0;
    /** @type {?{clientX: number, clientY: number}} */
    this.pointer = null;
    /** @type {?Call} */
    this.hovered = null;
    /** @type {import("./flame_canvas.js").Box[][]} */
    this.rows = [];

    this.canvas = html("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": `Flame graph. ${KEYS}`,
      pointerdown: (event) => {
        this.dragged = 0;
        this.pointer = event;
      },
      pointermove: (event) => this.drag(event),
      pointerleave: () => this.point(null),
      click: (event) => this.dragged < DRAG_PX && this.open(this.callAt(event)),
      wheel: (event) => this.wheel(event),
      keydown: (event) => this.press(event),
      // The page sends these.
      scrolled: () => this.point(this.pointer),
      escape: () => this.zoom(this.root),
      themechange: () => this.paint(),
    });
    // The canvas stays as tall as the window at most, however deep the stacks are.
    this.sheet = html("div", {}, this.canvas);
    this.scroller = html("div", { class: "flame", scroll: () => this.paint() }, this.sheet);
    this.status = html("p", { class: "status", role: "status" });
    this.tip = html("div", { class: "tip", hidden: true });
    this.reset = html("button", { click: () => this.zoom(this.root) }, "Reset zoom");
    this.element = html(
      "div",
      {},
      html("div", { class: "bar" }, this.status, this.reset),
      this.scroller,
      html("p", { class: "hint keys" }, KEYS),
      this.tip,
    );
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.element);
    follow(this.element, [key, "search", ...CHOICE_KEYS], (hasChanged) => {
      if ([key, ...CHOICE_KEYS].some(hasChanged)) this.showZoom();
      else this.paint();
    });
  }

  /** The cursor, and the start and the width of what is in view. @returns {[Call, number, number]} */
  wanted() {
    const { root } = this,
      [path, range = ""] = state(this.key).split("@");
    if (state(this.key)) {
      const call = root.descend(path.split(".").map(Number));
      const [from, span] = range.split(",").map((share) => Number(share) * root.width);
      return from >= 0 && span > 0 ? [call, from, span] : [call, call.start, call.width];
    }
    const routine = state("function") && this.finder.chosen();
    const call = (routine && root.find(routine)) || root;
    return call.width < LEAST_SHOWN * root.width
      ? [call, call.start - 2 * call.width, 5 * call.width]
      : [call, 0, root.width];
  }

  showZoom() {
    const [call, from, span] = this.wanted();
    const [start, width] = this.clamped(from, span);
    [this.cursor, this.from, this.to] = [call, start, start + width];
    this.status.replaceChildren(
      html("code", {}, shortName(call.routine.name)),
      ` ${this.presenter.facts(call).join(" · ")}`,
    );
    this.reset.disabled = width >= this.root.width;
    this.draw();
    this.scrollTo(call);
  }

  draw() {
    const pixels = this.sheet.clientWidth;
    if (!pixels) return;
    const isFirst = !this.rows.length;
    this.rows = layOut(this.root, this.from, this.to, pixels);
    // It only grows, so that what is below it does not jump about.
    const height = Math.max(this.rows.length * ROW_PX, this.scroller.clientHeight);
    this.sheet.style.height = `${height}px`;
    this.canvas.style.height = `${this.scroller.clientHeight}px`;
    if (isFirst) this.scrollTo(this.cursor);
    this.paint();
  }

  paint() {
    paint(
      this.canvas,
      this.rows,
      this.scroller.scrollTop,
      this.presenter.look,
      this.finder.matches(),
      this.finder.chosen(),
      [this.hovered, this.cursor],
    );
  }

  /** @param {number} from @param {number} span */
  clamped(from, span) {
    const { width } = this.root;
    return [Math.max(0, Math.min(from, width - span)), Math.min(span, width)];
  }

  /** @param {number} from @param {number} span */
  pan(from, span, cursor = this.cursor) {
    const range = this.clamped(from, span).map((end) =>
      Number((end / this.root.width).toPrecision(10)),
    );
    go({ [this.key]: `${cursor.path().join(".")}@${range}` }, false);
  }

  /** @param {number} factor @param {number} pivot From 0, at the left, to 1. */
  scale(factor, pivot) {
    const old = this.to - this.from,
      span = Math.max(old * factor, this.root.width * 1e-9);
    this.pan(this.from + (old - span) * pivot, span);
  }

  /** @param {?Call} call @param {Record<string, string>} more */
  zoom(call, more = {}) {
    if (!call) return;
    this.point(null);
    const path = call.path().join(".") || (state("function") && ROOT_PATH);
    go({ ...(call.routine.id >= 0 && choiceOf(call.routine)), [this.key]: path, ...more });
  }

  /** Zooms, and unfolds the frames that a call stands for. @param {?Call} call */
  open(call) {
    this.zoom(call, call?.folded.length ? { fold: "0" } : {});
  }

  /** @param {Call} call */
  scrollTo(call) {
    const y = call.depth * ROW_PX,
      { scrollTop, clientHeight } = this.scroller;
    this.scroller.scrollTop = Math.min(y, Math.max(scrollTop, y + 3 * ROW_PX - clientHeight));
  }

  /** Puts the cursor on a call, and brings it into view. @param {?Call} [call] */
  move(call) {
    if (!call) return;
    if (this.rows[call.depth]?.some((box) => box.call === call))
      this.pan(this.from, this.to - this.from, call);
    else this.pan(call.start, call.width, call);
  }

  /** @param {{clientX: number, clientY: number}} pointer @returns {?Call} */
  callAt({ clientX, clientY }) {
    const { left, top, bottom } = this.canvas.getBoundingClientRect(),
      at = clientX - left;
    const row = this.rows[Math.floor((clientY - top + this.scroller.scrollTop) / ROW_PX)];
    const box =
      clientY >= top && clientY < bottom && row?.find(({ x, width }) => at >= x && at < x + width);
    return box ? box.call : null;
  }

  /**
   * Shows the tip for the frame under the pointer.
   * @param {?{clientX: number, clientY: number}} pointer
   */
  point(pointer) {
    this.pointer = pointer;
    const call = pointer && this.callAt(pointer);
    this.tip.hidden = !call;
    if (call !== this.hovered) {
      this.hovered = call;
      this.tip.replaceChildren(
        html("code", {}, call?.routine.name),
        ...(call ? this.presenter.facts(call) : []).map((fact) => html("div", {}, fact)),
      );
      this.paint();
    }
    if (!call) return;
    const { offsetWidth, offsetHeight, style } = this.tip;
    const fitsBelow = pointer.clientY + offsetHeight + 24 < innerHeight;
    style.left = `${Math.max(0, Math.min(pointer.clientX + 14, innerWidth - offsetWidth - 24))}px`;
    style.top = `${pointer.clientY + (fitsBelow ? 18 : -offsetHeight - 10)}px`;
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const moved = event.clientX - (this.pointer ?? event).clientX,
      span = this.to - this.from;
    if (event.buttons === 1 && (this.dragged += Math.abs(moved)) >= DRAG_PX && moved)
      this.pan(this.from - (moved * span) / this.sheet.clientWidth, span);
    this.point(event);
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.scale(
      Math.exp(Math.max(-0.4, Math.min(0.4, event.deltaY / 100))),
      event.offsetX / this.sheet.clientWidth,
    );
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
      Enter: () => this.open(cursor),
      Backspace: () => this.zoom(cursor.parent),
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
  const entry = (/** @type {[string, string]} */ [colour, meaning]) => {
    const [name, pattern = ""] = colour.split(" ");
    return html(
      "span",
      {},
      html("i", { class: pattern, style: `--swatch: var(--${name})` }),
      meaning,
    );
  };
  const found = entry(["found", "matches the search; the rest is faded"]);
  follow(found, ["search"], () => {
    found.hidden = !state("search").trim();
  });
  return html(
    "p",
    { class: "legend" },
    ...entries.map(entry),
    entry(["accent outline", "chosen function"]),
    found,
  );
}
