# Needs only Python 3.11+ and make. Each target makes its own environment from constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint bench

demo: .venv/.run
	$(BIN)/passline demo --tracked

test: .venv/.test
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# `make bench ONLY=decision` runs one benchmark.
bench: .venv/.test .venv-peers/.installed
	$(BIN)/python -m benchmarks $(ONLY)

.venv/.run: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable .
	touch $@

.venv/.test .venv/.lint: .venv/.%: .venv/.run
	$(BIN)/python $(INSTALL) --editable '.[$*]'
	touch $@

# The peers' requirements clash with ours, so they get an environment of their own.
.venv-peers/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
