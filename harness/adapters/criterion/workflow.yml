- name: Install Rust
#if rust-toolchain.toml rust-toolchain
  working-directory: "@ITS_FOLDER@"
  run: rustup toolchain install
#else
  run: rustup toolchain install stable --profile minimal
#endif
- uses: actions/cache@v4
  with:
    path: |
      ~/.cargo/registry
      ~/.cargo/git
    key: hot-path-cargo-${{ hashFiles('**/Cargo.lock', '**/Cargo.toml') }}
    restore-keys: hot-path-cargo-
