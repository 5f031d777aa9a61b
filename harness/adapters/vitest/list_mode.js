// Reports each benchmark to the listing.
"use strict";

const { addRecord } = require("./records.js");

/** @type {import("./benchmark.js").Mode} */
module.exports = {
  wanted: () => null,
  async run(benchmark) {
    const { label, skip } = benchmark;
    const noLoop = skip ? undefined : benchmark.noLoop();
    addRecord({ ...label, skip, ...noLoop && { no_loop: noLoop } });
  },
  fail() {},
  finish: async () => false,
};
