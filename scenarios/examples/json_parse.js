// Parses the input with JSON.parse.
"use strict";

const hotPath = require("hot_path");

hotPath.main({
  node_json_parse(c) {
    const text = c.input().toString();
    const people = c.measure(() => JSON.parse(text));
    c.check(people.length === c.integer("records"), "lost records");
    c.result(JSON.stringify(people));
  },
});
