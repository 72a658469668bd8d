PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint lock

demo: .venv/run.stamp
	$(BIN)/tutorloop demo $(ARGS)

test: .venv/dev.stamp
	$(BIN)/pytest $(ARGS)

lint: .venv/ml.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile pyproject.toml --extra dev --extra ml --universal --python-version 3.11 \
		--no-header --no-annotate -q -o requirements.lock

.venv/pyvenv.cfg:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed.")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -q -c requirements.lock -e .
	touch $@

.venv/dev.stamp: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -q -c requirements.lock -e '.[dev]'
	touch $@ .venv/run.stamp

.venv/ml.stamp: .venv/dev.stamp
	$(BIN)/python -m pip install -q -c requirements.lock -e '.[dev,ml]'
	touch $@
