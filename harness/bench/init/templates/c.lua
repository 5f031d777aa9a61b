worker {
  operations = { "c-count-words" },
  -- For sh, in the project's root. Add your sources, or build your library first and link it.
  -- Give $HOT_PATH_CFLAGS to its build too: -g names inlined functions, and aligned functions
  -- keep their speed when other code is edited.
  build = [[
    mkdir -p .artifacts/build &&
    cc -O2 $HOT_PATH_CFLAGS -I. scenarios/worker.c -o .artifacts/build/c-worker
  ]],
  run = { ".artifacts/build/c-worker" },
}
