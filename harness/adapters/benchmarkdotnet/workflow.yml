- uses: actions/setup-dotnet@v4
  with:
#if global.json ~ "version"
    global-json-file: "@FILE@"
#else
    dotnet-version: |
      8.0.x
      9.0.x
      10.0.x
#endif
- uses: actions/cache@v4
  with:
    path: ~/.nuget/packages
    key: hot-path-nuget-${{ runner.arch }}-${{ hashFiles('**/*.*proj', '**/*.props') }}
    restore-keys: hot-path-nuget-${{ runner.arch }}-
