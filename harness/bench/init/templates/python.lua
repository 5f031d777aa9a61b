worker {
  operations = { "python-count-words" },
  runtime = "python",
  -- Imports start in the project's root, so each side of a comparison gets its own code.
  -- If your package is in src/, write PYTHONPATH=src:$PYTHONPATH.
  run = { "sh", "-c", "PYTHONPATH=.:$PYTHONPATH exec python3 scenarios/worker.py" },
}
