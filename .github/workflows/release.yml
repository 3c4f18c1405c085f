name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the crate's version
        run: grep -qF "version = \"${GITHUB_REF_NAME#v}\"" <(head -n 3 Cargo.toml)
      - name: Check that the crate names its repository, which trusted publishing compares
        run: grep -qF "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" Cargo.toml
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: .ci/release
      - name: Try the bundle
        run: tar -xzf target/dist/*.tar.gz -C target && python .ci/smoke.py target/gate/libexec/gate*
      - name: Try the wheel
        run: python -m pip install --no-index target/dist/*.whl && gate selftest
      - name: Try the npm packages
        run: |
          npm install --prefix target/npm --offline --ignore-scripts ./target/dist/*.tgz
          target/npm/node_modules/.bin/gate selftest
      - name: Try the binary on Alpine and on an old glibc
        if: runner.os == 'Linux'
        run: |
          for image in alpine:3 centos:7; do
            docker run --rm --volume "$PWD/target/gate/libexec:/opt/gate:ro" "$image" /opt/gate/gate selftest
          done
      - name: Keep one copy of the main npm package
        if: matrix.runner != 'ubuntu-24.04'
        run: rm "target/dist/gate-hooks-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*
          if-no-files-found: error

  github:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum gate* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes gate* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

  pypi:
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: mkdir dist && mv ./*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1

  npm:
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Publish the platforms first, so that the main package never lacks one
        run: |
          for package in ./gate-hooks-[a-z]*.tgz "./gate-hooks-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish --provenance --access public "$package"
          done
