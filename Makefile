PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint requirements.lock --editable

.PHONY: install demo quick test test-all lint docs lock

install: .venv/.installed

.venv/.installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/.installed-tools: .venv/.installed
	$(INSTALL) '.[dev]'
	touch $@

.venv/.installed-dev: .venv/.installed-tools
	$(INSTALL) '.[vggish,ray,postgres]'
	touch $@

demo: .venv/.installed
	$(BIN)/linernotes demo

# Two workers of one thread each, since many tests wait on servers and other processes.
# Without cached bytecode, each of those processes would compile Dagster and torch again.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 NUMBA_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist worksteal

# The parts that run little of Dagster, and need neither TensorFlow nor Ray.
quick: .venv/.installed-tools
	$(PYTEST) -m 'not slow' tests/test_architecture.py tests/released/test_surface.py tests/warehouse/test_store.py \
		tests/features tests/pipelines/sources tests/pipelines/ingest/test_ingest.py tests/models/captioners/test_composer.py \
		--ignore-glob '*/test_online.py' --ignore-glob '*/test_audio_files.py' --ignore-glob '*/test_http.py'

test: .venv/.installed-dev
	$(PYTEST) -m 'not slow'

test-all: .venv/.installed-dev
	$(PYTEST)

lint: .venv/.installed-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/.installed
	$(BIN)/python -m linernotes.warehouse.dictionary > docs/data-dictionary.md
	$(BIN)/python -m tests.released.surface

# Pins what .venv holds. Local version labels such as +cpu are dropped, so that any index serves the pins.
# h5py is left to TensorFlow, which wants another one on each Python.
lock:
	$(BIN)/python -m pip freeze --all --exclude-editable --exclude pip --exclude uv --exclude h5py | sed 's/+.*//' > requirements.lock
