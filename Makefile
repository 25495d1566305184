PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
REFERENCE := .venv-reference

.PHONY: run install test test-browser test-reference test-cluster test-wheel benchmark

run: install
	$(BIN)/gwmatter train explain=true
	$(BIN)/gwmatter train dataset=supernovae
	$(BIN)/gwmatter remnant --mass-1 1.46 --mass-2 1.27 --lambda-tilde 300 --model models:/remnant@champion

install: $(VENV)/installed

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

# Drives MLflow's UI, and needs Chromium on PATH.
test-browser: install
	$(BIN)/pytest -m browser

# Reads files that bilby and PESummary themselves write.
test-reference: install $(REFERENCE)/installed
	$(BIN)/pytest -m reference

# Needs root, and Debian's slurm-wlm and postgresql.
test-cluster: install
	PATH="$(abspath $(BIN)):$$PATH" .ci/cluster pytest -m cluster

test-wheel: install
	PYTHON="$(PYTHON)" .ci/wheel $(BIN)/python

benchmark: install $(REFERENCE)/installed
	$(BIN)/python -m experiments.benchmarks

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

# These hold back NumPy and Matplotlib, so they live apart.
$(REFERENCE)/installed:
	$(PYTHON) -m venv $(REFERENCE)
	$(REFERENCE)/bin/pip install --quiet bilby pesummary scikit-learn
	touch $@
