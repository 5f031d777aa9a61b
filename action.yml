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
    - name: Build the runner
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/setup.sh" --yes
        make -C "$GITHUB_ACTION_PATH" -j"$(nproc)"
    - name: Compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_PATTERNS: ${{ inputs.patterns }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_HORIZON: ${{ inputs.horizon }}
        INPUT_METRIC: ${{ inputs.metric }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_SET: ${{ inputs.set }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_MARKDOWN: ${{ inputs.markdown }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_SAVE: ${{ inputs.save }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action.sh" "$GITHUB_ACTION_PATH/build/profile-hot-path"
