// A loop that is split 60/30/10 between three functions, and one that throws.
"use strict";

const hotPath = require("hot_path");

function sixty(state, steps) {
  for (let step = 0; step < 6 * steps; step++) {
    state = (Math.imul(state, state) + 12345) | 0;
  }
  return state;
}

function thirty(state, steps) {
  for (let step = 0; step < 3 * steps; step++) {
    state = (Math.imul(state, state) + 12345) | 0;
  }
  return state;
}

function ten(state, steps) {
  for (let step = 0; step < steps; step++) {
    state = (Math.imul(state, state) + 12345) | 0;
  }
  return state;
}

function explode() {
  throw new RangeError("100% broken");
}

hotPath.main({
  split(c) {
    const steps = c.integer("steps");
    c.measure(() => ten(thirty(sixty(1, steps), steps), steps));
    c.result(String(steps));
  },
  throw(c) {
    c.measure(explode);
  },
});
