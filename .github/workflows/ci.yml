name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.command }}
    strategy:
      fail-fast: false
      matrix:
        # Every change gets .ci/run. The slow checks run weekly, and on request.
        command: >-
          ${{ fromJSON((github.event_name == 'push' || github.event_name == 'pull_request') && '[".ci/run"]' ||
          '["./dev sanitize asan", "./dev sanitize tsan", "./dev fuzz", "./dev check-install", "./dev conformance"]') }}
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # An init process reaps the programs that tests interrupt.
      options: --init
    timeout-minutes: 180
    env:
      CCACHE_MAXSIZE: 1G
    steps:
      - name: Install git, zstd and ruff
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git pipx zstd
          PIPX_BIN_DIR=/usr/local/bin pipx install ruff
          git config --global --add safe.directory '*'
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/weft-lint
          key: ${{ matrix.command }}-${{ github.sha }}
          restore-keys: ${{ matrix.command }}-
      - run: ${{ matrix.command }}
      - if: failure() && matrix.command == './dev fuzz'
        uses: actions/upload-artifact@v4
        with:
          name: fuzz-findings
          path: |
            build/asan/fuzz
            !build/asan/fuzz/*/corpus/**
