worker {
  operations = { "fsharp-count-words" },
  runtime = "dotnet",
  -- For sh, in the project's root.
  build = [[
    dotnet build scenarios/HotPathFSharp.fsproj -c Release --artifacts-path .artifacts/build/fsharp
  ]],
  run = { "dotnet", ".artifacts/build/fsharp/bin/HotPathFSharp/release/HotPathFSharp.dll" },
}
