// The code to measure. To make it yours, require your module and call it in place of countWords.
// For an ES module, make the operation async, and `await import("../index.js")` at its start.
// scenarios/node.lua runs this file, and gives it its parameters and input.
"use strict";

const hotPath = require("hot_path");

/** @param {string} text */
function countWords(text) {
  let words = 0;
  for (let i = 0; i < text.length; i++) {
    if (text[i] !== " " && (i === 0 || text[i - 1] === " ")) {
      words++;
    }
  }
  return words;
}

hotPath.main({
  // The operation "node-count-words"; add as many as you like.
  node_count_words(c) {
    const records = c.integer("records"); // also c.number, c.string and c.boolean
    const text = c.input().toString();

    // Only this function is measured. hide stops the compiler hoisting the work out of the loop.
    const words = c.measure(() => countWords(hotPath.hide(text)));

    c.check(words === records, "lost a word"); // a wrong answer fails the run
    c.result(String(words)); // compare fails if a change alters this
  },
});
