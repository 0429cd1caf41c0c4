# Every target sets up what it needs. docs/development.md describes them.

PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin
VENV := .venv/.installed
NODE_MODULES := client-vscode/node_modules/.package-lock.json
PEER := .tools/peer/node_modules/yaml-language-server
VSIX := client-vscode/zelda.vsix
# A stamp, because the wheel's own name changes with the version.
WHEEL := client-vscode/dist/.wheel
GENERATED := client-vscode/src/generated.ts
TYPES := $(BIN)/python -m zelda.schemas extension | npm run --silent --prefix client-vscode types
ADAPTERS := git sandbox.detection sandbox.container.engine sandbox.container.agentbox sandbox.devcontainer.cli

# .ci/setup installs Node and code-server there.
export PATH := $(CURDIR)/.tools/bin:$(PATH)
# Tests start Python hundreds of times, and without cached bytecode each start compiles anew.
unexport PYTHONDONTWRITEBYTECODE

# Slow tests lie together in a few folders. Work stealing shares them out, so that neither
# process sits idle at the end.
PYTEST := $(BIN)/pytest -n 2 --dist worksteal

.PHONY: demo test adapters quick bench lint schemas extension screenshots setup
.DELETE_ON_ERROR:

demo: $(VENV)
	$(BIN)/zelda demo

test: $(VENV) adapters
	$(PYTEST) --durations 20 -m "not engine"
	$(BIN)/python -m tests.engine.private $(PYTEST) --durations 10 -m engine tests/engine

# Replayed and quick tests alone must reach every branch of the adapters.
adapters: $(VENV)
	$(BIN)/pytest -q tests/sandbox tests/git -m "not flow and not surroundings and not engine" \
		$(ADAPTERS:%=--cov=zelda.%) --cov-branch --cov-report=term-missing --cov-fail-under=100

quick: $(VENV)
	$(PYTEST) -m "not slow and not flow and not surroundings and not engine"

bench: $(VENV) $(PEER)
	$(BIN)/python -m tests.bench $(ONLY)

lint: $(VENV) $(NODE_MODULES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd client-vscode && npm run lint
	$(TYPES) | diff -u $(GENERATED) - || { echo 'Run `make schemas`.'; exit 1; }

schemas: $(VENV) $(NODE_MODULES)
	$(BIN)/python -m zelda.config.schema schemas
	$(BIN)/python -m zelda.config.reference docs/reference/keys.md
	$(BIN)/python -m zelda.schemas output > schemas/output.schema.json
	$(TYPES) > $(GENERATED)

extension: $(VSIX)

setup: $(VENV) $(NODE_MODULES)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(VENV): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@

$(NODE_MODULES): client-vscode/package-lock.json
	cd client-vscode && npm ci --no-audit --no-fund

# Folders are listed too, so that removing a file counts as a change.
$(WHEEL): pyproject.toml README.md $(shell find server -name __pycache__ -prune -o -print) | $(BIN)/pip
	rm -f $@ $(@D)/*.whl
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir $(@D) .
	touch $@

$(VSIX): $(NODE_MODULES) $(WHEEL) $(shell find client-vscode/src client-vscode/media) \
		client-vscode/package.json client-vscode/README.md client-vscode/readme.mjs
	cd client-vscode && npm run package

screenshots: $(VENV) $(VSIX)
	$(BIN)/python -m tests.vscode.screenshots

# It needs Node 22.
$(PEER):
	npm install --prefix .tools/peer --no-audit --no-fund yaml-language-server@2.0.0
