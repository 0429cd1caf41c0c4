# Every target sets up what it needs. docs/development.md describes them.

PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin
VENV := .venv/.installed
NODE_MODULES := client-vscode/node_modules/.package-lock.json
VSIX := client-vscode/zelda.vsix

# .ci/setup installs Node and code-server there.
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: demo test quick lint schemas extension setup
.DELETE_ON_ERROR:

demo: $(VENV)
	$(BIN)/zelda demo

test: $(VENV)
	$(BIN)/pytest -n 2

quick: $(VENV)
	$(BIN)/pytest -n 2 -m "not flow and not surroundings"

lint: $(VENV) $(NODE_MODULES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd client-vscode && npm run lint

schemas: $(VENV)
	$(BIN)/python -m zelda.config.schema schemas

extension: $(VSIX)

setup: $(VENV) $(NODE_MODULES)

$(VENV): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@

$(NODE_MODULES): client-vscode/package-lock.json
	cd client-vscode && npm ci --no-audit --no-fund

$(VSIX): $(NODE_MODULES) $(shell find client-vscode/src) client-vscode/package.json client-vscode/README.md
	cd client-vscode && npm run package
