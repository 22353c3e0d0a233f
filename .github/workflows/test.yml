name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: node:20-bookworm # Debian 12, with git and npm
      # Tests make network namespaces and sandboxes, and need their orphans reaped.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - run: scripts/cross darwin-x64

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: scripts/demo
      - run: scripts/test unit
      # The scripted agents of the end-to-end tests use GNU's options.
      - run: brew install coreutils gnu-sed
      # Many of these tests need strace, bubblewrap or /proc. Those that fail for that reason are yet to be marked.
      - run: scripts/test e2e
        continue-on-error: true
