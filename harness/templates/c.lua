worker {
  operations = { "c-count-words" },
  -- For sh, in the project's root. Add your sources, or build your library first and link it.
  -- $HOT_PATH_CFLAGS aligns functions, so that an edit elsewhere does not change their speed.
  build = [[
    mkdir -p .artifacts/build &&
    cc -O2 $HOT_PATH_CFLAGS -I. scenarios/worker.c -o .artifacts/build/c-worker
  ]],
  run = { ".artifacts/build/c-worker" },
}
