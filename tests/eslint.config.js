"use strict";

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, sourceType: "commonjs", globals: globals.node },
    rules: {
      "curly": "error",
      "eqeqeq": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "strict": ["error", "global"],
    },
  },
  {
    files: ["harness/report/html/page/*.js"],
    rules: { "curly": "off" },
    languageOptions: { sourceType: "module", globals: globals.browser },
  },
  {
    files: ["harness/adapters/**/*.mjs", "benchmarks/**/*.mjs"],
    languageOptions: { sourceType: "module" },
  },
  {
    // These run in Node, and hand functions to the browser.
    files: ["tests/page/*.mjs"],
    languageOptions: { sourceType: "module", globals: globals.browser },
  },
];
