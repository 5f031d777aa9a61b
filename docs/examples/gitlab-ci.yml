# For .gitlab-ci.yml. It builds profile-hot-path from a submodule in tools/profile-hot-path, unless
# the variable PROFILE_HOT_PATH_ARCHIVE has the URL of an archive from `make portable`.
.performance:
  image: buildpack-deps:bookworm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: normal
  before_script:
    - |
      if [ -n "$PROFILE_HOT_PATH_ARCHIVE" ]; then
        curl -fsSL "$PROFILE_HOT_PATH_ARCHIVE" | tar -xz --strip-components=1 -C /usr/local
      else
        tools/profile-hot-path/scripts/setup.sh --yes
        make -C tools/profile-hot-path -j"$(nproc)" install
      fi

performance-shard:
  extends: .performance
  parallel: 4
  script:
    - >-
      profile-hot-path compare "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --save "shards/$CI_NODE_INDEX.json"
  artifacts:
    paths: [shards/]

performance-gate:
  extends: .performance
  needs: [performance-shard]
  script:
    - profile-hot-path merge shards/*.json --markdown performance.md --junit performance.xml
  artifacts:
    when: always
    paths: [performance.md]
    reports:
      junit: performance.xml
