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
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: model-${{ runner.os }}-${{ hashFiles('habitus/config.py', 'habitus/extractors/embedding/*.py') }}
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y dbus gnome-keyring faketime strace
          .ci/run
      - if: runner.os == 'macOS'
        run: scripts/test
      # The slow tests send signals and start shell scripts, so one whole round stands in for them.
      - if: runner.os == 'Windows'
        run: |
          python -m pip install --constraint requirements.lock --editable ".[dev]"
          python -m pytest -p tests.support.windows --numprocesses auto -m "not slow or windows"
