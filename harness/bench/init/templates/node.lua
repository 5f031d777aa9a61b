worker {
  operations = { "node-count-words" },
  runtime = "node",
  -- compare works in fresh checkouts: if you have dependencies, add build = "npm ci".
  run = { "node", "scenarios/worker.cjs" },
}
