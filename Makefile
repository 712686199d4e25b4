# Each target sets up what it needs, in .venv.

PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
# Installing copies these to where JupyterLab finds them, so a change to one needs another install.
EXTENSION := $(wildcard workbench/cli/jupyter/labextensions/autotune-workbench/static/*)

# The tests start Python hundreds of times, and without cached bytecode each start compiles all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab browsers test lint benchmark screenshots

lab: .venv/.base
	$(BIN)/workbench lab $(ARGS)

browsers: .venv/.dev
	$(BIN)/python -m tests.support.browsers

test: browsers
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/.dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/tsc --checkJs

benchmark: .venv/.baselines
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: browsers
	$(BIN)/python -m docs.screenshots

# Only the checks of our JavaScript need Node.
node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml $(EXTENSION) | $(BIN)/python
	@echo "Installing into .venv. This takes a minute or two, once."
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml $(EXTENSION) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[dev]'
	touch $@ .venv/.base

.venv/.baselines: .venv/.dev
	$(BIN)/python -m pip install --quiet --editable '.[baselines]'
	touch $@
