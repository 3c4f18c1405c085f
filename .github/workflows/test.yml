name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy && rustup default 1.95.0
      - run: cargo clippy --locked -- -D warnings
      - run: cargo build --locked
      - name: Run the tests that hold on every system
        run: python .ci/smoke.py "target/$(rustc --print host-tuple)/debug/gate${{ runner.os == 'Windows' && '.exe' || '' }}"
      - name: Run the suite, whose sandbox needs Unix
        if: runner.os != 'Windows'
        run: cargo test --locked
