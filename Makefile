PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@# mypy cannot follow package-dir, so it reads the packages through links.
	mkdir -p .venv/typed/nightdesk
	ln -sfn ../../../core ../../../tui .venv/typed/nightdesk/
	$(BIN)/python -m compileall -q core tui
	$(BIN)/python -c 'from nightdesk.core.places.gazetteer import ensure; ensure()'
	touch $@

demo: install
	$(BIN)/nightdesk demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p nightdesk.core -p nightdesk.tui
	$(BIN)/lint-imports

# Two workers with a thread each: PyTorch's own threads would only fight them for the cores.
test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -rfEs --numprocesses 2 --dist worksteal
