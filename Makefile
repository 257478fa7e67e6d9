PYTHON ?= python3
BIN := .venv/bin
# What `make setup` prepares for: "tests", or "demo" for no more than running Annexa needs.
FOR ?= tests
export PYTHON
# The tests start many processes, each of which would otherwise compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test test-cluster test-extras bench lock

setup:
	@scripts/system-packages $(FOR)
	@$(MAKE) --no-print-directory .venv/ready-for-$(if $(filter tests,$(FOR)),tests,demo)
ifneq ($(filter tests,$(FOR)),)
	@$(BIN)/python -m tests.chromium
endif

$(BIN)/python:
	@echo "Creating .venv"
	@$(PYTHON) -m venv .venv

.venv/ready-for-%: pyproject.toml versions.lock | $(BIN)/python
	@echo "Installing the Python packages into .venv, at the versions in versions.lock"
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint versions.lock \
		--editable ".$(if $(filter tests,$*),[dev])"
	@$(BIN)/python -m compileall -q annexa ingest clustering labeling
	@touch $@

demo:
	@$(MAKE) --no-print-directory setup FOR=demo
	$(BIN)/annexa demo

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-cluster:
	@$(MAKE) --no-print-directory setup FOR="tests cluster"
	@scripts/object-store .venv/seaweedfs
	$(BIN)/python -m tests.cluster.run

# The neural heading signals have an environment of their own, since they take gigabytes.
.venv-extras/ready: pyproject.toml versions.lock
	@echo "Installing the bert and vision extras into .venv-extras"
	@$(PYTHON) -m venv .venv-extras
	@.venv-extras/bin/python -m pip install --quiet --disable-pip-version-check --constraint versions.lock \
		torch==2.13.0 hypothesis pytest pytest-django --editable ".[bert,vision]"
	@touch $@

test-extras: .venv-extras/ready
	@scripts/system-packages demo
	.venv-extras/bin/pytest tests/extras

bench: setup
	$(BIN)/python -m benchmarks.everything

lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate \
		--quiet --output-file versions.lock
