name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # pip cannot install from a shallow clone's git URL
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: bash .ci/run

  tests:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        include:
          - { python: "3.14", resolution: lowest-direct }
          - { python: "3.15", resolution: highest }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install uv
      - run: uv pip install --system --resolution ${{ matrix.resolution }} -e ".[test]"
      - run: pytest -q
