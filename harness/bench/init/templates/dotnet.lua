worker {
  operations = { "dotnet-count-words" },
  runtime = "dotnet",
  -- For sh, in the project's root.
  build = [[
    dotnet build scenarios/HotPathWorker.csproj -c Release --artifacts-path .artifacts/build/dotnet
  ]],
  run = { "dotnet", ".artifacts/build/dotnet/bin/HotPathWorker/release/HotPathWorker.dll" },
}
