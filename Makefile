PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run test test-slow lint constraints

run: .venv/installed
	.venv/bin/snakemake --cores all --quiet
	@echo
	@echo "Report: $(CURDIR)/results/report/index.html"
	@echo "MLflow: MLFLOW_DISABLE_TELEMETRY=true .venv/bin/mlflow ui --backend-store-uri sqlite:///mlflow.db"
	@echo "        then open http://127.0.0.1:5000/#/experiments/1/runs?workflowType=machine_learning"

test: .venv/installed
	.venv/bin/pytest -q --numprocesses auto --maxprocesses 8 --dist worksteal

test-slow: .venv/installed
	.venv/bin/pytest -q -rs -m slow

lint: .venv/installed
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

constraints: .venv/installed
	{ head -n 1 constraints.txt; .venv/bin/pip freeze --exclude-editable; } > constraints.new
	mv constraints.new constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
