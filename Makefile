PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
REFERENCE := .venv-reference
LOWEST := .venv-lowest
# The tests start many processes, each of which would otherwise compile the package again.
export PYTHONDONTWRITEBYTECODE :=
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

.PHONY: run install test test-slow test-browser test-reference test-release test-lowest test-cluster test-wheel benchmark

run: install
	$(BIN)/gwmatter train explain=true
	$(BIN)/gwmatter train dataset=supernovae
	@printf '\nA verdict on the chirp mass of GW170817, by the first of the two new models:\n\n'
	$(BIN)/gwmatter remnant --chirp-mass 1.186 --model models:/remnant@champion
	@printf '\n%s\n' 'Next, type `source $(BIN)/activate`, and then `gwmatter ui` to see the two runs.'
	@echo 'The README shows both verdicts, and docs/walkthrough.md compares models.'

install: $(VENV)/installed

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(PYTEST)

# Follows the manual, and kills, resumes and shares runs.
test-slow: install
	$(PYTEST) -m slow

# Drives MLflow's UI, and needs Chromium on PATH.
test-browser: install
	$(BIN)/pytest -m browser

# Reads files that bilby and PESummary themselves write.
test-reference: install $(REFERENCE)/installed
	$(BIN)/pytest -m reference

# Opens what each release's own code makes, and follows its manual. Needs the git history.
test-release: install
	$(BIN)/pytest -m release tests/release

# A broad part of the tests, with each dependency at its lower bound.
test-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/pytest -m "not reference" @.ci/lowest-tests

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

$(LOWEST)/installed: pyproject.toml .ci/floors
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python .ci/floors >$(LOWEST)/floors.txt
	$(LOWEST)/bin/pip install --quiet --no-compile -c $(LOWEST)/floors.txt -e . pytest
	touch $@

# These hold back NumPy and Matplotlib, so they live apart.
$(REFERENCE)/installed:
	$(PYTHON) -m venv $(REFERENCE)
	$(REFERENCE)/bin/pip install --quiet bilby pesummary scikit-learn
	touch $@
