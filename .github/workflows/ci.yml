name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  HYBRID_TEST_WITHOUT_SHARED: "1" # the third-party test data is not in the repository, so its tests skip

jobs:
  every-check:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # Debian has Godot and Blender, and Blender's module needs this Python
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # some tests run the first release
      - run: git config --system --add safe.directory "$GITHUB_WORKSPACE" # another user owns the checkout
      - run: bash .ci/run

  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        include:
          - { os: ubuntu-latest, python: "3.15", dotnet: 8.0.x }
          - { os: macos-latest, python: "3.14", dotnet: 10.0.x }
          - { os: windows-latest, python: "3.12", dotnet: 10.0.x }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: ${{ matrix.dotnet }}
      - run: python -m pip install uv -e ".[dev]"
      - run: npm install --no-save gltf-validator @modelcontextprotocol/server-filesystem
      - run: python .ci/install.py wheel sdist git
      - run: python -m pytest -n auto
        env:
          CI: "" # the tests that need Mono, Godot or Blender skip here, and run in the job above
