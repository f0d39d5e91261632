PYTHON ?= python3
# Each of the test processes has a server and a browser of its own. 0 tests in pytest's own.
WORKERS ?= 2
BIN := .venv/bin
# Nothing is compiled at installation, so without a cache every start would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

# Idle threads of one process would spin on the cores that the others need.
test: export OMP_NUM_THREADS = 1
test: export OPENBLAS_NUM_THREADS = 1

.PHONY: install run test test-js lint format pictures site

install: .venv/.installed

# ARGS go to the command, as in `make run ARGS="--port 8600"` or `make test ARGS="-k cora"`.
run: install
	$(BIN)/gnnviz $(ARGS)

test: install
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal $(ARGS)

test-js:
	npm test --silent

lint: install node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

format: install node_modules/.package-lock.json
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	npm run --silent format

pictures: install
	$(BIN)/python -m docs.pictures $(ARGS)

site: install
	$(BIN)/python -m docs.website $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("gnnviz needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# Python compiles the modules that it uses; most of what is installed is never imported.
.venv/.installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --no-compile -r requirements.txt -e ".[dev]"
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
