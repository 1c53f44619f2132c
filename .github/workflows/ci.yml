name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The oldest supported Rust.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --no-self-update
      # Without micromamba, .ci/run needs actionlint. The runner has rustup, Python and shellcheck.
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo test --locked
        env:
          # On Windows this is on D:, and the temporary folder on C:.
          SWEEPER_TEST_SECOND_DRIVE: ${{ runner.temp }}
      - name: Install as the README says
        run: cargo install --path . --locked

  packages:
    uses: ./.github/workflows/packages.yml

  real-job:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, scheduler: systemd }
          - { os: ubuntu-latest, scheduler: cron }
          - { os: macos-latest, scheduler: launchd }
          - { os: windows-latest, scheduler: schtasks }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo build --locked
      - if: matrix.scheduler == 'cron'
        name: Install cron, which the runner's image does not promise
        run: command -v crontab || { sudo apt-get update && sudo apt-get install --yes cron; }
      - name: Install, run and remove the job
        run: .ci/hosted-job target/debug/routine-sweeper ${{ matrix.scheduler }}
