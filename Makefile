PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test test-extras test-postgres benchmarks lint lock migration

demo: .venv/run.stamp
	$(BIN)/tutorloop demo $(ARGS)

# Compiled first, since the tests start the program dozens of times. Each core has a test on it, so
# NumPy's and PyTorch's own threads would only wait for each other.
test: .venv/dev.stamp
	$(BIN)/python -m compileall -q src
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

# The tests that need PyTorch, and those that install the package from a wheel and from git.
test-extras: .venv/ml.stamp
	$(BIN)/pytest -m 'ml or install' $(ARGS)

# Needs PostgreSQL's server programs. It starts a server of its own.
test-postgres: .venv/dev.stamp
	TUTORLOOP_TEST_POSTGRES=1 $(BIN)/pytest tests/web $(ARGS)

benchmarks: .venv/ml.stamp
	$(BIN)/python -m pip install -q -c requirements.lock math-verify sympy vowpalwabbit mabwiser
	$(BIN)/python benchmarks/run.py $(DATA) $(ARGS)

lint: .venv/ml.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Run it after changing a model. It reads no server's data.
migration: .venv/dev.stamp
	TUTORLOOP_DATA=.venv $(BIN)/django-admin makemigrations web --settings tutorloop.web.settings $(ARGS)
	$(BIN)/ruff format -q src/tutorloop/web/migrations

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile pyproject.toml --extra dev --extra ml --extra postgres --universal --python-version 3.11 \
		--no-header --no-annotate -q -o requirements.lock

.venv/pyvenv.cfg:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed.")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -q -c requirements.lock -e .
	touch $@

.venv/dev.stamp: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -q -c requirements.lock -e '.[dev,postgres]'
	touch $@ .venv/run.stamp

.venv/ml.stamp: .venv/dev.stamp
	$(BIN)/python -m pip install -q -c requirements.lock -e '.[dev,ml]'
	touch $@
