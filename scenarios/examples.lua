-- One small worker for each of Node, the JVM and Python. docs/bundled.md describes them.

worker {
  operations = { "node-json-parse" },
  runtime = "node",
  run = { "node", "scenarios/examples/json_parse.js" },
}

worker {
  operations = { "jvm-regex-scan" },
  runtime = "jvm",
  build = "sh scenarios/examples/build-jar.sh",
  run = { "java", "-cp", "build/workers/regex-scan.jar", "examples.RegexScan" },
}

worker {
  operations = { "python-json-loads" },
  runtime = "python",
  run = { "python3", "scenarios/examples/json_loads.py" },
}

extend {
  scenario = "person-batch-25",
  operations = { "node-json-parse", "jvm-regex-scan", "python-json-loads" },
}
