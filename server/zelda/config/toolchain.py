"""Works out how a project installs and tests itself, from the files in its folder."""

import contextlib
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from zelda.config.discovery import repository_folders
from zelda.config.python_requirements import pip_arguments, uv_options


@dataclass(frozen=True)
class Toolchain:
    lock_file: str | None
    setup_command: str | None
    test_command: str | None
    build_command: str | None = None


_PIP = "python3 -m venv .venv && .venv/bin/pip install -q"
_NODE_LOCKS = {
    "pnpm-lock.yaml": ("pnpm install --frozen-lockfile", "pnpm test"),
    "yarn.lock": ("yarn install --frozen-lockfile", "yarn test"),
    "bun.lock": ("bun install --frozen-lockfile", "bun run test"),
    "bun.lockb": ("bun install --frozen-lockfile", "bun run test"),
    "package-lock.json": ("npm ci", "npm test"),
    "npm-shrinkwrap.json": ("npm ci", "npm test"),
}
# Today's pnpm refuses the lock files of its older releases. This maps their format to one that
# reads it.
_PNPM_FOR_LOCK_FORMAT = {"5": "pnpm@7", "6": "pnpm@8"}
_PYTHON_LOCKS = {
    "uv.lock": ("uv sync --frozen", "uv run"),
    "poetry.lock": ("poetry install", "poetry run"),
    "pdm.lock": ("pdm install", "pdm run"),
    "Pipfile.lock": ("pipenv sync --dev", "pipenv run"),
}
_PYTHON_FILES = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile")

_NODE = "docker.io/library/node:22"
_PYTHON = "docker.io/library/python:3.12"
_ANY_LANGUAGE = "docker.io/library/buildpack-deps:bookworm"
# This maps a command's program to a glibc image, and to what installs the program if the image
# lacks it. The names are in full, because Podman would ask which registry is meant.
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


def choose_image(toolchain: Toolchain) -> tuple[str, Toolchain]:
    """Returns an image for the project's language, and the commands that work in it."""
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
    """Returns the toolchain of a folder that is known to hold Python tests, wherever they lie."""
    return _python(root, has_tests=True)


def _node(root: Path) -> Toolchain:
    lock = _nearest_lock(root, _NODE_LOCKS)
    setup, test = _NODE_LOCKS[lock] if lock else ("npm install", "npm test")
    if lock == "pnpm-lock.yaml" and (older := _older_pnpm(root)):
        setup = f"pnpm dlx {older} install --frozen-lockfile"
    script = ""
    with contextlib.suppress(ValueError, KeyError, TypeError):
        script = str(json.loads(_text(root / "package.json"))["scripts"]["test"])
    # `npm init` writes a test script that only fails.
    return Toolchain(lock, setup, test if script and "no test specified" not in script else None)


def _older_pnpm(root: Path) -> str | None:
    lock = next(filter(None, (_text(f / "pnpm-lock.yaml") for f in repository_folders(root))), "")
    version = re.match(r"lockfileVersion: ['\"]?(\d+)", lock)
    return _PNPM_FOR_LOCK_FORMAT.get(version[1]) if version else None


def _python(root: Path, *, has_tests: bool) -> Toolchain:
    if lock := _nearest_lock(root, _PYTHON_LOCKS):
        setup, run = _PYTHON_LOCKS[lock]
        if lock == "uv.lock":
            setup = " ".join([setup, *uv_options(root)])
        return Toolchain(lock, setup, f"{run} pytest" if has_tests else None)
    setup = " ".join([_PIP, *pip_arguments(root)])
    return Toolchain(None, setup, ".venv/bin/python -m pytest" if has_tests else None)


def _nearest_lock(root: Path, names: dict[str, tuple[str, str]]) -> str | None:
    """Finds the nearest lock file in the repository. In a monorepo it lies above the package."""
    folders = repository_folders(root)
    return next((n for folder in folders for n in names if (folder / n).is_file()), None)


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
