PYTHON ?= python3
BIN := .venv/bin
CONDA := $(firstword $(shell command -v micromamba) $(shell command -v conda))

# A Lean that is already on PATH wins over the one that `make test` installs.
export PATH := $(PATH):$(CURDIR)/.lean/bin

.PHONY: run test lint lean lowest

run: .venv/run.stamp
	$(BIN)/pyverify verify

test: lint lean
	$(BIN)/pytest --numprocesses=auto --dist=loadfile

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The commands and the solvers, on the oldest release of each dependency that is declared.
lowest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable '.[sklearn,dask]'
	.venv/lowest/bin/pytest tests/cli/test_every_command.py

lean:
	@if command -v lake >/dev/null; then :; \
	elif [ -n "$(CONDA)" ]; then \
		"$(CONDA)" create --yes --quiet --prefix "$(CURDIR)/.lean" --override-channels \
			--channel conda-forge "lean4=$$(sed 's/.*:v//' lean-toolchain)"; \
	else echo "Found no Lean, micromamba or conda: pytest will name the tests that it skips."; fi

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/run.stamp: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --editable '.[sklearn]'
	touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --editable '.[dev]'
	touch $@
