"""Narrows a toolchain's test command to some files, where its runner allows that."""

import fnmatch
import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from zelda.config.paths_of_tests import node_can_run, pytest_can_run

_EXECUTORS = {"npm": "npx --no --", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}
# Each runner has the options that make it take its arguments as files.
_RUNNERS = {
    "jest": ["--runTestsByPath"],
    "vitest": [],
    "mocha": [],
    "tape": [],
    "tap": [],
    "ava": [],
    "borp": [],
}
_LINTERS = re.compile(
    r"eslint|standard|xo|prettier|biome|oxlint|oxfmt|jshint|tsd|tstyche|tslint|knip|publint|attw"
    r"|(?:vue-)?ts(?:c|go) .*--noEmit.*"
)
_LINTING_SCRIPT = re.compile(r"(?:test:)?(?:lint|format|fmt|type-?check|check-?types)(?::.*)?")
_SCRIPT_RUNNERS = ("run-s", "run-p", "npm-run-all", "npm-run-all2")
_NOT_FROM_PACKAGES = ("node", "make", "sh", "bash", "rm", "cp", "mkdir", "echo", *_EXECUTORS)
_WHOLE_PROJECT_OPTION = re.compile(r"--(?:(?:check-)?coverage|typecheck)(?:[.=].*)?")
_SELECTS_TESTS = re.compile(r".*\*.*|(?:\./)?(?:tests?|spec|__tests__)(?:[/.].*)?")
_COMPILED = re.compile(r"(?:\./)?(?:dist|build|out)\b.*")
_TAKES_A_VALUE = re.compile(
    r"-[rRc]|--(?:require|import|loader|config|file|ignore|exclude|opts|dir|(?:test-)?reporter)"
)
_NO_FILE = "the commit changes no file that the runner can be given"


@dataclass(frozen=True)
class Narrowed:
    test_command: str
    build_command: str | None = None
    """These are the steps that the script takes before its runner, apart from linters."""
    obstacle: str | None = None
    """This says why the command still runs all tests."""


class _ObstacleError(Exception):
    """The message says why a command cannot be narrowed."""


def narrow_test_command(command: str, root: Path, tests: Sequence[str]) -> Narrowed:
    """Returns a command that runs only `tests`, which are relative to `root`."""
    program = command.partition(" ")[0]
    try:
        if program in _EXECUTORS:
            return _node(program, root, tests)
        if command.endswith("pytest"):
            words = _pytest_arguments(root, tests)
        elif program == "go":
            packages = {posixpath.dirname(path) for path in tests if path.endswith("_test.go")}
            words = [f"./{name}" for name in sorted(packages)]
        elif program == "cargo":
            found = (re.fullmatch(r"tests/([^/]+)\.rs", path) for path in tests)
            words = [f"--test={match[1]}" for match in found if match]
        else:
            raise _ObstacleError(f"Zelda cannot tell `{command}` which tests to run")
        if not words:
            raise _ObstacleError(_NO_FILE)
    except _ObstacleError as obstacle:
        return Narrowed(command, obstacle=str(obstacle))
    return Narrowed(f"{command.removesuffix(' ./...')} {shlex.join(words)}")


def _pytest_arguments(root: Path, tests: Sequence[str]) -> list[str]:
    files = [_argument(path) for path in tests if pytest_can_run(path)]
    if any("[" in file or "::" in file for file in files):
        raise _ObstacleError("pytest would read a file's name as the id of a test")
    # Only a part of the tests would miss a limit on coverage.
    settings = (root / name for name in ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"))
    covers = re.compile(rb"""addopts\s*=\s*(?:\[[^\]]*|.*(?:\n[ \t]+.*)*)--cov\b""")
    if files and any(file.is_file() and covers.search(file.read_bytes()) for file in settings):
        return ["--no-cov", *files]
    return files


def _argument(path: str) -> str:
    """Spells a path so that no runner takes it for an option, or for a file of options."""
    return f"./{path}" if path.startswith(("-", "@", "+", "!")) else path


def _node(manager: str, root: Path, tests: Sequence[str]) -> Narrowed:
    """Calls the runner directly, because `npm test -- file` only adds to the script's own files."""
    if not (files := [path for path in tests if node_can_run(path)]):
        raise _ObstacleError(_NO_FILE)
    if any(re.search(r"[*?\[\]{}()]", file) for file in files):
        raise _ObstacleError("the runner would read a file's name as a pattern")
    package = _package_of(root, files)
    try:
        steps = list(_steps(_scripts(root / package), "test"))
    except (ValueError, RecursionError):
        raise _ObstacleError("the `test` script cannot be read") from None
    runners = [number for number, step in enumerate(steps) if _runs_tests(_split(step)[1])]
    if len(runners) != 1:
        many = "several test runners" if runners else "no test runner that Zelda knows"
        raise _ObstacleError(f"the `test` script calls {many}")
    variables, words = _split(steps[runners[0]])
    files = [_argument(file.removeprefix(f"{package}/")) for file in files]
    words = [*_without_selection(words), *_RUNNERS.get(words[0], []), *files]
    builds = [_call(manager, *_split(step)) for step in steps[: runners[0]]]
    there = f"cd {shlex.quote(_argument(package))} && " if package else ""
    build = there + " && ".join(builds) if builds else None
    return Narrowed(there + _call(manager, variables, words), build)


def _package_of(root: Path, files: Sequence[str]) -> str:
    """Finds the innermost package that holds all the files and has a test script of its own."""
    folder = posixpath.commonpath([posixpath.dirname(file) for file in files])
    while folder and "test" not in _scripts(root / folder):
        folder = posixpath.dirname(folder)
    return folder


def _scripts(folder: Path) -> dict[str, str]:
    try:
        scripts = json.loads((folder / "package.json").read_bytes())["scripts"]
        return {name: script for name, script in scripts.items() if isinstance(script, str)}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _steps(scripts: Mapping[str, str], name: str) -> Iterator[list[str]]:
    """Yields the commands that a script runs, following the scripts that it calls.

    Linters and checks of types are left out: they judge the whole project, and not the task.
    """
    if _LINTING_SCRIPT.fullmatch(name):
        return
    for script in (scripts[key] for key in (f"pre{name}", name) if key in scripts):
        if re.search(r"[$`|;<>]", script):
            raise _ObstacleError(f"the `{name}` script needs a shell")
        for words in filter(None, map(shlex.split, script.split("&&"))):
            called = [word for word in words[1:] if word not in ("run", "run-script", "-s", "--")]
            if words[0] in _SCRIPT_RUNNERS:
                for pattern in called:
                    for match in fnmatch.filter(scripts, pattern):
                        yield from _steps(scripts, match)
            elif words[0] in _EXECUTORS and called and called[0] in scripts:
                if inner := list(_steps(scripts, called[0])):
                    yield from [*inner[:-1], inner[-1] + called[1:]]
            elif not (_LINTERS.fullmatch(words[0]) or _LINTERS.fullmatch(" ".join(words))):
                yield words


def _split(step: Sequence[str]) -> tuple[list[str], list[str]]:
    """Returns a step's variables, and its command without what merely starts that."""
    variables, words = [], list(step)
    while len(words) > 1 and re.match(r"\w+=|(?:cross-env|npx)$", words[0]):
        name, is_set, value = words.pop(0).partition("=")
        if is_set:
            variables.append(f"{name}={shlex.quote(value)}")
    # Only a part of the tests would miss the coverage limits, so the coverage tool is dropped.
    if words[0] in ("nyc", "c8", *_EXECUTORS):
        start = next((n for n, word in enumerate(words) if word in (*_RUNNERS, "node")), 0)
        if not any(word in ("-r", "--recursive", "--filter") for word in words[:start]):
            words = words[start:]
    return variables, words


def _runs_tests(words: Sequence[str]) -> bool:
    return words[0] in _RUNNERS or (words[0] in ("node", "tsx") and "--test" in words)


def _without_selection(words: Sequence[str]) -> list[str]:
    kept = []
    for before, word in zip(["", *words], words, strict=False):
        is_argument = word[:1] != "-" and not _TAKES_A_VALUE.fullmatch(before)
        if is_argument and _COMPILED.fullmatch(word):
            raise _ObstacleError("the `test` script runs compiled copies of the tests")
        if not (
            _WHOLE_PROJECT_OPTION.fullmatch(word)
            or (is_argument and _SELECTS_TESTS.fullmatch(word))
        ):
            kept.append(word)
    if kept[0] == "vitest":  # Only in this form can it be asked for the names of its tests.
        return ["vitest", "run", *(w for w in kept[1:] if w not in ("run", "--run", "watch"))]
    return kept


def _call(manager: str, variables: Sequence[str], words: Sequence[str]) -> str:
    executor = [] if words[0] in _NOT_FROM_PACKAGES else [_EXECUTORS[manager]]
    return " ".join([*variables, *executor, shlex.join(words)])
