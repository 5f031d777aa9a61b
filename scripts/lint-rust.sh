#!/usr/bin/env bash
# Checks the layout of Rust files, and runs clippy on those that need no other crate.
#
#   scripts/lint-rust.sh FILE...
set -euo pipefail
cd "$(dirname "$0")/.."
rustfmt --check --edition 2018 "$@"

clippy() {
	clippy-driver --edition 2018 --crate-type lib --emit metadata --out-dir build/lint -D warnings "$@"
}
clippy tests/cli/suites/criterion/src/lib.rs
# The adapter's file is a module of criterion, of which it needs only this.
clippy -A dead_code - <<END
#[path = "$PWD/harness/adapters/criterion/hot_path.rs"]
mod hot_path;
mod benchmark {
    pub struct BenchmarkConfig {
        pub warm_up_time: std::time::Duration,
        pub measurement_time: std::time::Duration,
        pub sample_size: usize,
        pub nresamples: usize,
    }
}
END
