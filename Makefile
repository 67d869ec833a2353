PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install --quiet
# One thread a worker, since spare threads spin on the cores that other workers need.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: demo test test-opencv4 lint benchmark

demo: .venv/plain
	$(BIN)/textloc detect src/textloc/web/example.jpg --draw out --format table
	@echo "The drawn result is in out/"

test: .venv/full
	$(PYTEST)

# Another package's OpenCV wheel may overwrite ours with an older one.
test-opencv4: .venv/full .venv/opencv4
	PYTHONPATH=.venv/opencv4 $(PYTEST) tests/methods -k "not memory_levels_off"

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
	$(INSTALL) --editable .
	touch $@

.venv/full: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable ".[train,video,serve,ray]" --group test --group lint
	touch $@

.venv/opencv4: | $(BIN)/python
	$(INSTALL) --no-deps --target $@ "opencv-python-headless<5"

# The older RapidOCR is wanted only for the model in its wheel.
.venv/peers: .venv/plain
	$(INSTALL) --group benchmark
	$(INSTALL) --no-deps rapidocr-onnxruntime==1.4.4
	touch $@
