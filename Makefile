# Each target sets up what it needs, in .venv.

PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

.PHONY: lab test lint benchmark screenshots

lab: .venv/.base
	$(BIN)/workbench lab $(ARGS)

test: .venv/.dev
	$(BIN)/python -m tests.support.browsers
	$(BIN)/pytest -n 2 $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.baselines
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/.dev
	$(BIN)/python -m tests.support.browsers
	$(BIN)/python -m docs.screenshots

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	@echo "Installing into .venv. This takes a minute or two, once."
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.base

.venv/.baselines: .venv/.dev
	$(BIN)/python -m pip install --quiet --editable '.[baselines]'
	touch $@
