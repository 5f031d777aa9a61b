name: profile-hot-path
description: Fail on a performance regression, and name the function behind it

inputs:
  base:
    description: A revision, or the path of a saved result. By default, what the change builds on.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before || github.event.repository.default_branch }}
  patterns:
    description: Globs on operation/scenario, one a line. By default, every case.
  threshold:
    description: The smallest change that matters, such as 2%.
  budget:
    description: The most to spend timing a case, such as 30s. By default, what it needs.
  time-limit:
    description: When to stop measuring and report what is known, such as 20m.
  jobs:
    description: How many pairs of processes to run at once. By default, one for each core.
  horizon:
    description: How much of each process to time, such as 200k or 2s.
  metric:
    description: One or more of time, instructions, allocations, bytes and memory, with commas.
  accept:
    description: Globs of the cases whose change is intended, one a line.
  set:
    description: Parameters to override as name=value, one a line.
  strict:
    description: If true, an inconclusive or removed case fails too.
    default: "false"
  all:
    description: If true, a report of over ten cases lists the unchanged ones too.
    default: "false"
  changed-only:
    description: If true, a case whose two sides run and read the same files is not timed.
    default: "false"
  current-benchmarks:
    description: If true, the change's benchmarks are run on the base too.
    default: "false"
  comment:
    description: "If true, the report is kept in one comment. It needs pull-requests: write."
    default: "false"
  token:
    description: The token to comment with.
    default: ${{ github.token }}
  checkout-token:
    description: The token to fetch the base and its submodules with. Give the one that the checkout had.
    default: ${{ github.token }}
  build-only:
    description: If true, the suites are built and nothing is compared. That fills a branch's caches.
    default: "false"
  cache:
    description: If true, the runner is built only once, and kept in the repository's cache.
    default: "false"
  archive:
    description: The path or https URL of an archive from `make portable`, to use and not build.
  shard:
    description: I/N, to run one part of the matrix and save it for a later merge.
  merge:
    description: A folder of saved shards, to join them instead of measuring.
  working-directory:
    description: The project's folder. The paths of the other inputs start there.
    default: .
  markdown:
    description: Where to write the report.
    default: .artifacts/compare.md
  junit:
    description: Where to write JUnit XML.
    default: .artifacts/compare.xml
  save:
    description: Where to write the JSON. Give each shard a name of its own.
    default: .artifacts/compare.json

runs:
  using: composite
  steps:
    - name: Name the runner
      id: name
      if: inputs.cache == 'true' && inputs.archive == ''
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/action-runner.sh" name
    - uses: actions/cache/restore@v4
      if: steps.name.outputs.key
      with:
        path: ${{ steps.name.outputs.cached }}
        key: ${{ steps.name.outputs.key }}
    - name: Get the runner
      id: get
      shell: bash
      env:
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_CACHE: ${{ inputs.cache }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action-runner.sh" get
    # Now, since a job that fails saves nothing at its end.
    - uses: actions/cache/save@v4
      if: steps.get.outputs.built
      with:
        path: ${{ steps.name.outputs.cached }}
        key: ${{ steps.name.outputs.key }}
    # The steps that have a token are apart from the one that runs the benchmarks.
    - name: Fetch the base
      id: base
      if: inputs.merge == '' && inputs.build-only != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_CHECKOUT_TOKEN: ${{ inputs.checkout-token }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action-base.sh"
    - name: Compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASE: ${{ steps.base.outputs.base }}
        INPUT_BUILD_ONLY: ${{ inputs.build-only }}
        INPUT_PATTERNS: ${{ inputs.patterns }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_HORIZON: ${{ inputs.horizon }}
        INPUT_METRIC: ${{ inputs.metric }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_SET: ${{ inputs.set }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_TIME_LIMIT: ${{ inputs.time-limit }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_ALL: ${{ inputs.all }}
        INPUT_CHANGED_ONLY: ${{ inputs.changed-only }}
        INPUT_CURRENT_BENCHMARKS: ${{ inputs.current-benchmarks }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_MARKDOWN: ${{ inputs.markdown }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_SAVE: ${{ inputs.save }}
        PROFILE_HOT_PATH: ${{ steps.get.outputs.runner }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action.sh" "$PROFILE_HOT_PATH"
    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && inputs.shard == '' }}
      shell: bash
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action-comment.sh" "$RUNNER_TEMP/profile-hot-path-comment.md"
