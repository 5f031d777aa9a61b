"use strict";

module.exports = {
  extends: "stylelint-config-recommended",
  // Rules are grouped by what they style, and unrelated ones often end in the same element.
  rules: { "no-descending-specificity": null },
};
