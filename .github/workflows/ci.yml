name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install Lean and build the certificate checker
        uses: leanprover/lean-action@v1
        with:
          lake-package-directory: lean/checker
          use-mathlib-cache: false
      - run: bash .ci/run

  proofs:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build the theory against the pinned Mathlib
        uses: leanprover/lean-action@v1
        with:
          build-args: --wfail
      - run: python -m pip install --editable .
      - name: Audit the axioms and replay the proofs
        run: pyverify prove

  independent-kernel:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # The action exports the module that has the package's name, and looks here for that name.
      # Lake prefers lakefile.lean, and ignores this file.
      - name: Name the root module
        run: printf '[package]\nname = "Ridge"\n' > lakefile.toml
      - name: Check the theory and the certificate checker with nanoda
        uses: leanprover/lean-action@v1
        with:
          nanoda: true
          nanoda-allow-sorry: false

  lowest-versions:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lowest
