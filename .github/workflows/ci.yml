name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - name: Use the oldest supported Rust
        run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: cargo +1.95 fmt --check
      - run: cargo +1.95 clippy --locked --all-targets -- -D warnings
      - run: cargo +1.95 test --locked
        env:
          # On Windows this is on D:, and the temporary folder on C:.
          SWEEPER_TEST_SECOND_DRIVE: ${{ runner.temp }}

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
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - run: cargo +1.95 build --locked
      - name: Install, run and remove the job
        run: .ci/hosted-job target/debug/routine-sweeper ${{ matrix.scheduler }}
