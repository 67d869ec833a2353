PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint benchmark

demo: .venv/plain
	$(BIN)/textloc detect src/textloc/web/example.jpg --draw out --format table
	@echo "The drawn result is in out/"

test: .venv/full
	$(BIN)/pytest

lint: .venv/full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/peers
	$(BIN)/python benchmarks/detection.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/full: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[train,video,serve,ray]" --group test --group lint
	touch $@

# The older RapidOCR is wanted only for the model in its wheel.
.venv/peers: .venv/plain
	$(BIN)/pip install --quiet --group benchmark
	$(BIN)/pip install --quiet --no-deps rapidocr-onnxruntime==1.4.4
	touch $@
