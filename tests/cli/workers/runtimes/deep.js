// Two callers, which take 75% and 25% of the time, reach one loop through the same recursion.
"use strict";

const hotPath = require("hot_path");

let steps;

function descend(depth) {
  if (depth > 0) {
    return descend(depth - 1) ^ depth;
  }
  let state = steps;
  for (let step = 0; step < steps; step++) {
    state = (Math.imul(state, state) + 12345) | 0;
  }
  return state;
}

function often(depth) {
  return descend(depth) + 1;
}

function seldom(depth) {
  return descend(depth) + 2;
}

hotPath.main({
  deep(c) {
    const depth = c.integer("depth");
    steps = c.integer("steps");
    c.measure(() => often(depth) ^ often(depth) ^ often(depth) ^ seldom(depth));
  },
});
