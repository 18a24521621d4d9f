PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: all setup lint test test-slow rule-graph lock

all: setup
	$(BIN)/snakemake

setup: .venv/installed
	@scripts/ensure-system-packages rendering

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	$(BIN)/pip install --quiet --constraint requirements.lock --no-deps dm_control
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

test: lint
	@scripts/ensure-system-packages browser
	@$(BIN)/python -m compileall -q src  # or, where Python writes no bytecode, each command under test compiles it all
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

test-slow: setup
	$(BIN)/pytest -m slow

# Needs Graphviz. `tred` leaves out an edge where a longer path implies it.
rule-graph: setup
	$(BIN)/snakemake --rulegraph dot | tred | dot -Tsvg -Grankdir=LR -Nfontsize=13 > docs/rules.svg

lock:
	$(BIN)/pip freeze --exclude-editable > requirements.lock
