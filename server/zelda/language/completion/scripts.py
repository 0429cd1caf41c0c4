"""Completes commands from the scripts in package.json, the Makefile and pyproject.toml."""

import contextlib
import json
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from zelda.config.discovery import is_file
from zelda.language.completion.cursor import AtValue
from zelda.language.completion.suggestion import (
    MOST_SUGGESTIONS,
    Suggestion,
    needs_quotes,
    text_value,
)
from zelda.language.sources import Source, text_of
from zelda.yamldoc.finding import Span

# Each pair is a command and a note on where it comes from.
_Scripts = Iterator[tuple[str, str]]

# Commands that suit the key come first.
_FITTING_COMMANDS = {
    "testCommand": re.compile("test|spec|cov"),
    "buildCommand": re.compile("build|compile|bundle"),
    "staticAnalysis": re.compile("lint|check|mypy|pyright|tsc"),
    "setupCommand": re.compile(r"install|setup|sync|\bci\b"),
}
_EARLIER_COMMANDS = re.compile(r".*(?:&&|\|\||;)[ \t]*")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_RULE = re.compile(r"^(\w[\w./ -]*)::?(?![:=])", re.MULTILINE)
_NODE_RUNNERS = ("pnpm", "yarn", "bun")
_PYTHON_RUNNERS = ("uv", "poetry", "pdm")
_PYTHON_TOOLS = {"pytest": "pytest", "ruff": "ruff check .", "mypy": "mypy .", "pyright": "pyright"}


def project_commands(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    """Suggests the project's commands. After `&&`, `||` or `;`, it replaces only what follows."""
    if earlier := _EARLIER_COMMANDS.match(cursor.typed):
        cursor = replace(cursor, span=Span(cursor.span.start + earlier.end(), cursor.span.end))
    origins: dict[str, str] = {}
    for command, origin in commands_in(source.project.root):
        # Quotes cannot begin in the middle of a value.
        if command.isprintable() and not (earlier and not cursor.quote and needs_quotes(command)):
            origins.setdefault(command, origin)
    fitting = next(
        (_FITTING_COMMANDS[str(key)] for key in cursor.path if key in _FITTING_COMMANDS), None
    )
    ranked = sorted(origins, key=lambda command: not (fitting and fitting.search(command)))
    for command in ranked[:MOST_SUGGESTIONS]:
        yield text_value(cursor, command, "command", origins[command])


def commands_in(root: Path) -> _Scripts:
    from zelda.config.toolchain import detect_toolchain  # A late import keeps start-up quick.

    setup = test = None
    with contextlib.suppress(OSError, RecursionError):
        toolchain = detect_toolchain(root)
        setup, test = toolchain.setup_command, toolchain.test_command
    if test:
        yield test, "runs the project's tests"
    yield from _package_scripts(root, (setup or "").partition(" ")[0])
    yield from _make_targets(root)
    yield from _python_scripts(root)
    if setup:
        yield setup, "installs the project's dependencies"


def _package_scripts(root: Path, installer: str) -> _Scripts:
    runner = installer if installer in _NODE_RUNNERS else "npm"
    package = _parsed(json.loads, text_of(root / "package.json"))
    for name, script in _table(package, "scripts").items():
        verb = "" if name == "test" and runner != "bun" else "run "
        shown = script if isinstance(script, str) and script.isprintable() else ""
        yield f"{runner} {verb}{shlex.quote(name)}", f"package.json: {shown[:100]}".rstrip(": ")


def _make_targets(root: Path) -> _Scripts:
    text = next(filter(None, (text_of(root / name) for name in _MAKEFILES)), "")
    for targets in _RULE.findall(text):
        yield from ((f"make {target}", "Makefile") for target in targets.split())


def _python_scripts(root: Path) -> _Scripts:
    if not (text := text_of(root / "pyproject.toml")):
        return
    import tomllib  # A late import keeps start-up quick.

    project = _parsed(tomllib.loads, text)
    locked = (f"{tool} run " for tool in _PYTHON_RUNNERS if is_file(root / f"{tool}.lock"))
    run = next(locked, ".venv/bin/")
    for table, prefix in {
        "project.scripts": run,
        "tool.poetry.scripts": "poetry run ",
        "tool.pdm.scripts": "pdm run ",
        "tool.hatch.envs.default.scripts": "hatch run ",
        "tool.poe.tasks": f"{run}poe ",
        "tool.taskipy.tasks": f"{run}task ",
    }.items():
        for name in _table(project, table):
            if not name.startswith("_"):
                yield prefix + shlex.quote(name), f"pyproject.toml: {table}"
    for tool, command in _PYTHON_TOOLS.items():
        if tool in _table(project, "tool"):
            yield run + command, f"pyproject.toml: tool.{tool}"


@lru_cache(maxsize=8)
def _parsed(parse: Callable[[str], object], text: str) -> object:
    try:
        return parse(text)
    except (ValueError, RecursionError):
        return None


def _table(data: object, path: str) -> dict[str, object]:
    for key in path.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}
