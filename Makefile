PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder
# What the run on PostgreSQL leaves out, to save nine minutes. AGAIN= runs it all.
AGAIN ?= -m "not slow" --ignore tests/browser

.PHONY: run install test lint lock

run: .venv/installed
	@exec $(BIN)/idcurate start --demo $(ARGS)

install: .venv/installed

test: .venv/installed-dev
	$(PYTEST) --cache-clear $(ARGS) || $(BIN)/pytest --last-failed --second-try $(ARGS)
	@if $(BIN)/python -c 'from benchmarks.servers import PostgreSQL as P; exit(not P.path())'; \
	then TEST_ON=postgresql $(PYTEST) $(AGAIN) $(ARGS); \
	else echo "PostgreSQL is not installed, so the second run, on it, was left out."; fi

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Pins what pyproject.toml asks for. ARGS=--upgrade moves the pins.
COMPILE := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(COMPILE) $(ARGS) -o requirements.txt
	$(COMPILE) $(ARGS) --extra dev -c requirements.txt -o requirements-dev.txt

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or later is needed. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@echo "Installing about 3 GB into .venv, most of it TensorFlow. This takes a few minutes, once."
	$(BIN)/pip install --quiet --no-deps -r requirements.txt -e .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps -r requirements-dev.txt
	@touch $@
