"""How a project installs and tests itself, judged by the files in its folder."""

import contextlib
import json
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Toolchain:
    lock_file: str | None
    setup_command: str | None
    test_command: str | None


_PIP = "python3 -m venv .venv && .venv/bin/pip install -q"
_NODE_LOCKS = {
    "pnpm-lock.yaml": ("pnpm install --frozen-lockfile", "pnpm test"),
    "yarn.lock": ("yarn install --frozen-lockfile", "yarn test"),
    "bun.lock": ("bun install --frozen-lockfile", "bun run test"),
    "bun.lockb": ("bun install --frozen-lockfile", "bun run test"),
    "package-lock.json": ("npm ci", "npm test"),
    "npm-shrinkwrap.json": ("npm ci", "npm test"),
}
_PYTHON_LOCKS = {
    "uv.lock": ("uv sync --frozen", "uv run"),
    "poetry.lock": ("poetry install", "poetry run"),
    "pdm.lock": ("pdm install", "pdm run"),
    "Pipfile.lock": ("pipenv sync --dev", "pipenv run"),
}
_PYTHON_FILES = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile")
# Those without pins come first: an old commit's pins may not work on today's Python.
_TEST_REQUIREMENTS = (
    *(
        f"requirements/{name}.{end}"
        for end in ("in", "txt")
        for name in ("tests", "test", "testing")
    ),
    "tests/requirements.txt",
    "test-requirements.txt",
)

_NODE = "docker.io/library/node:22"
_PYTHON = "docker.io/library/python:3.12"
_ANY_LANGUAGE = "docker.io/library/buildpack-deps:bookworm"
# By a command's program: a glibc image, and what installs that program where the image lacks it.
# The names are in full, because Podman would ask which registry is meant.
_IMAGES = {
    "npm": (_NODE, None),
    "yarn": (_NODE, None),
    "pnpm": (_NODE, "npm install -g"),
    "bun": (_NODE, "npm install -g"),
    "python3": (_PYTHON, None),
    "uv": ("ghcr.io/astral-sh/uv:python3.12-bookworm", None),
    "poetry": (_PYTHON, "pip install -q"),
    "pdm": (_PYTHON, "pip install -q"),
    "pipenv": (_PYTHON, "pip install -q"),
    "go": ("docker.io/library/golang:1", None),
    "cargo": ("docker.io/library/rust:1", None),
}


def in_an_image(toolchain: Toolchain) -> tuple[str, Toolchain]:
    """An image for the project's language, and the commands that work in it."""
    program = (toolchain.setup_command or toolchain.test_command or "").partition(" ")[0]
    image, install = _IMAGES.get(program, (_ANY_LANGUAGE, None))
    if not install:
        return image, toolchain
    setup = f"command -v {program} || {install} {program}; {toolchain.setup_command}"
    return image, replace(toolchain, setup_command=setup)


def detect_toolchain(root: Path) -> Toolchain:
    if (root / "package.json").is_file():
        return _node(root)
    if any((root / name).is_file() for name in _PYTHON_FILES):
        folders = any((root / name).is_dir() for name in ("tests", "test"))
        return _python(root, has_tests=folders or any(root.glob("test_*.py")))
    if (root / "go.mod").is_file():
        return Toolchain(None, None, "go test ./...")
    if (root / "Cargo.toml").is_file():
        return Toolchain(None, None, "cargo test")
    if "\ntest:" in f"\n{_text(root / 'Makefile')}":
        return Toolchain(None, None, "make test")
    return Toolchain(None, None, None)


def pytest_toolchain(root: Path) -> Toolchain:
    """For a folder that is known to hold Python tests, wherever they lie."""
    return _python(root, has_tests=True)


def _node(root: Path) -> Toolchain:
    lock = _nearest_lock(root, _NODE_LOCKS)
    setup, test = _NODE_LOCKS[lock] if lock else ("npm install", "npm test")
    script = ""
    with contextlib.suppress(ValueError, KeyError, TypeError):
        script = str(json.loads(_text(root / "package.json"))["scripts"]["test"])
    # `npm init` writes a test script that only fails.
    return Toolchain(lock, setup, test if script and "no test specified" not in script else None)


def _python(root: Path, *, has_tests: bool) -> Toolchain:
    if lock := _nearest_lock(root, _PYTHON_LOCKS):
        setup, run = _PYTHON_LOCKS[lock]
        return Toolchain(lock, setup, f"{run} pytest" if has_tests else None)
    wanted = [f"-r {file.name}" for file in sorted(root.glob("requirements*.txt"))]
    wanted += [f"-r {name}" for name in _TEST_REQUIREMENTS if (root / name).is_file()][:1]
    project = _text(root / "pyproject.toml")
    if "[project]" in project or "[build-system]" in project or (root / "setup.py").is_file():
        extra = _test_extra(project)
        wanted.append(f"-e '.[{extra}]'" if extra else "-e .")
    setup = " ".join([_PIP, *wanted, "pytest"])
    return Toolchain(None, setup, ".venv/bin/python -m pytest" if has_tests else None)


def _test_extra(pyproject: str) -> str | None:
    with contextlib.suppress(ValueError, KeyError, TypeError):
        extras = tomllib.loads(pyproject)["project"]["optional-dependencies"]
        return next((name for name in ("test", "tests", "testing") if name in extras), None)
    return None


def _nearest_lock(root: Path, names: dict[str, tuple[str, str]]) -> str | None:
    """A package of a monorepo has its lock file further up, within the repository."""
    folders = [root, *root.parents]
    top = next((depth for depth, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    return next((n for folder in folders[: top + 1] for n in names if (folder / n).is_file()), None)


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
