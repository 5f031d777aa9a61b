// Loops whose cost has known causes: a line, two sites that allocate, and a wait.
"use strict";

const hotPath = require("hot_path");

function scramble(x) {
  for (let i = 0; i < 600; i++) { x = Math.imul(x, x) + 5 | 0; }
  return x;
}

function mix(x) {
  for (let i = 0; i < 1000; i++) { x = Math.imul(x, x) + 1 | 0; }
  for (let i = 0; i < 301; i++) { x = Math.imul(x, x) + 3 | 0; }
  return scramble(x);
}

// With their headers, these are 1,200 and 400 bytes.
function makeLarge() {
  hotPath.keep(new Array(144));
}

function makeSmall() {
  hotPath.keep(new Array(44));
}

const cell = new Int32Array(new SharedArrayBuffer(4));

function doze() {
  Atomics.wait(cell, 0, 0, 2);
}

hotPath.main({
  lines(c) {
    c.measure(() => mix(hotPath.hide(7)));
  },
  allocate(c) {
    c.measure(() => {
      makeLarge();
      makeSmall();
    });
  },
  waits(c) {
    c.measure(doze);
  },
});
