// JSON and URLs, and then as many steps of checksum as the argument says.
"use strict";

const hotPath = require("hot_path");

const steps = Number(process.argv[2]);
const people = Array.from({ length: 25 }, (_, id) => ({ id, name: `Person ${id}` }));

function encode() {
  return JSON.parse(JSON.stringify(people)).map((one) => new URLSearchParams(one).toString());
}

function checksum(count) {
  let state = count;
  for (let step = 0; step < count; step++) {
    state = (Math.imul(state, state) + 5) | 0;
  }
  return state;
}

hotPath.main({
  work(c) {
    c.measure(() => encode().length + checksum(hotPath.hide(steps)));
  },
  checksum(c) {
    c.measure(() => checksum(hotPath.hide(steps)));
  },
});
