# For .github/workflows/. It expects profile-hot-path as a submodule in tools/profile-hot-path.
# A small matrix needs one job: a checkout, then the action with no inputs.
name: Performance

on: pull_request

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          persist-credentials: false
      # Culprits need sampling, which Ubuntu allows no ordinary user.
      - run: sudo sysctl kernel.perf_event_paranoid=1
      - uses: ./tools/profile-hot-path
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          save: shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
          overwrite: true

  gate:
    needs: shard
    # A skipped job would count as passed; merge names the shard that is missing.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: ./tools/profile-hot-path
        with:
          merge: shards
          markdown: performance.md
          junit: performance.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: performance
          path: performance.*
          overwrite: true
