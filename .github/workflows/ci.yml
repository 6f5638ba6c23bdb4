name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  every-check:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # Debian has Godot and Blender, and Blender's module needs this Python
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # one test builds the runner of the first release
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
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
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
