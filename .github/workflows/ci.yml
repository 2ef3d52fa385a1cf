# Publishes nothing. The packages are kept as the run's artifacts. See docs/packaging.md.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  checks:
    name: Linters, real editors, installs and Wine
    runs-on: ubuntu-24.04
    # .ci/run is written for Debian, whose Chromium is a plain package.
    container:
      image: node:22-bookworm
      options: --init
    env:
      # Root doesn't own the container's home folder, so pip would switch its cache off there.
      PIP_CACHE_DIR: /var/cache/pip
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends python3-dev python3-venv
          git config --system --add safe.directory '*'
      - run: .ci/run

  tests:
    name: Tests on ${{ matrix.os }}, Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
        # The oldest that is supported, and the newest release.
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      # The tests' samples are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
        with:
          python: ${{ matrix.python }}
      # `checks` has the programs that these two need.
      - run: pytest --ignore tests/editors --ignore tests/server/model/test_llama_server.py

  default-model:
    name: The default model
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          # The benchmark retypes this repository's own commits.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: repofill model download
      - run: repofill doctor
      - run: |
          repofill complete examples/shop/shop/checkout.py:9 --root examples/shop --json |
            jq --exit-status '., .source == "model" and (.text | contains("country_code"))'
      - run: |
          python -m benchmarks time-saved . --model auto --plain-prompt --commits 16 |
            tee --append "$GITHUB_STEP_SUMMARY"

  package:
    name: VS Code package for ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, os: ubuntu-24.04 }
          - { target: linux-arm64, os: ubuntu-24.04-arm }
          - { target: darwin-arm64, os: macos-15 }
          - { target: win32-x64, os: windows-2025 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: python -m vsix
      - run: pytest tests/vsix/check_server.py
      - if: matrix.target == 'linux-x64'
        run: |
          .ci/editors
          pytest tests/vsix/check_vscode.py
      - uses: actions/upload-artifact@v7
        with:
          name: repofill-${{ matrix.target }}
          path: clients/vscode/dist/repofill-${{ matrix.target }}.vsix
          if-no-files-found: error
