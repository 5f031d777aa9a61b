- uses: actions/setup-go@v5
  with:
#if go.mod */go.mod */*/go.mod ~ ^go 1\.(19|[2-9]\d)
    go-version-file: "@FILE@"
#else
    go-version: "1.26" # no go.mod asks for 1.19 or later, which the gate needs
#endif
    cache-dependency-path: "**/go.mod"
