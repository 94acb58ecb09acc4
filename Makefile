PYTHON ?= python3
BIN = .venv/bin
# On Linux, PyPI's torch brings 5 GB of NVIDIA's libraries. Leave this empty to take it all the same.
CPU_TORCH_INDEX ?= $(shell [ "$$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null && echo https://download.pytorch.org/whl/cpu)
INSTALL = $(BIN)/python -m pip install --quiet $(PIP_OPTIONS)

.PHONY: demo test test-all lint

$(BIN)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
ifneq ($(CPU_TORCH_INDEX),)
	$(INSTALL) --retries 0 --timeout 15 --index-url $(CPU_TORCH_INDEX) torch torchvision 2>/dev/null \
		|| echo "The small CPU build of torch cannot be had, so the usual one is installed."
endif
	$(INSTALL) --editable ".[dev]"
	touch $@

demo: $(BIN)/.installed
	$(BIN)/python examples/make_collection.py demo
	$(BIN)/museumtag fill demo/catalog.xlsx --images demo/images --out demo/filled

# A process a core, with one thread each, beats sharing every small operation. A file's tests share their fixtures.
PYTEST = OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --durations 15

test: $(BIN)/.installed
	$(PYTEST) -m "not slow"

test-all: $(BIN)/.installed
	$(PYTEST)

lint: $(BIN)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
