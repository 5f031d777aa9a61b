// JSON and URLs, and then some steps of a checksum.
import { bench, describe } from "vitest";

const people = Array.from({ length: 25 }, (_, id) => ({ id, name: `Person ${id}` }));

function encode() {
  return JSON.parse(JSON.stringify(people)).map((one) => new URLSearchParams(one).toString());
}

function checksum() {
  const steps = 0;
  let state = people.length;
  for (let step = 0; step < steps; step++) {
    state = (Math.imul(state, state) + 5) | 0;
  }
  return state;
}

describe("Work", () => {
  bench("default", () => encode().length + checksum());
});

describe("Steps", () => {
  bench("default", () => checksum());
});
