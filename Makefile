PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test lint docs lock

install: $(INSTALLED)

$(INSTALLED): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

demo: $(INSTALLED)
	$(BIN)/linernotes demo

test: $(INSTALLED)
	$(BIN)/python -m pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(INSTALLED)
	$(BIN)/python -m warehouse.dictionary > docs/data-dictionary.md

# Pins what .venv holds. Local version labels such as +cpu are dropped, so that any index serves the pins.
lock:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' \
		| sed -E "s/^(uvloop==.*)/\1; sys_platform != 'win32'/" > requirements.lock
