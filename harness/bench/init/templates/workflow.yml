# Fails a pull request that makes a case slower or changes its answer, and names the function.
# It builds profile-hot-path from a submodule. Add that once, from the repository's top folder:
#
#   git submodule add URL tools/profile-hot-path
#
# where URL is that of a git repository of profile-hot-path which this workflow can read.
name: Performance

on:
  pull_request:
  # A push only builds. That fills the branch's caches, which its pull requests can then use.
  push:
    branches: [main, master]

permissions:
  contents: read
  pull-requests: write # for the comment

jobs:
  compare:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
          # For private submodules, add a secret of this name that can read them and this repository.
          token: ${{ secrets.CHECKOUT_TOKEN || github.token }}
          persist-credentials: false # or a benchmark could read the token
      - name: Look for the runner's source
        run: |
          test -f tools/profile-hot-path/action.yml && exit
          echo "::error::Add profile-hot-path with: git submodule add URL tools/profile-hot-path"
          exit 1
      # Naming the function needs sampling, which Ubuntu allows no ordinary user.
      - run: sudo sysctl kernel.perf_event_paranoid=1
      # Install here whatever else your workers need to build and run.
      # The action fetches the history that it needs. Its action.yml lists its inputs.
      - uses: ./tools/profile-hot-path
        with:
          working-directory: "@FOLDER@"
          checkout-token: ${{ secrets.CHECKOUT_TOKEN || github.token }}
          build-only: ${{ github.event_name == 'push' }}
          changed-only: true  # do not time a case that runs and reads the same files
          cache: true         # keep the built runner for later jobs
          comment: true       # keep the report in one comment on the pull request
          # strict: true      # fail a case that is too noisy to decide
          # accept: "name/*"  # let an intended change pass
