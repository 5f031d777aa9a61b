worker {
  operations = { "jvm-count-words" },
  runtime = "jvm",
  -- For sh, in the project's root. For a jar, build it first, and put it on both class paths.
  build = [[
    javac -d .artifacts/build/jvm -sourcepath src/main/java \
      scenarios/HotPathWorker.java "$HOT_PATH_BINDINGS/HotPath.java"
  ]],
  run = { "java", "-cp", ".artifacts/build/jvm", "HotPathWorker" },
}
