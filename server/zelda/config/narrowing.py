"""Narrow a toolchain's test command to some files, where its runner allows that."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

PYTEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py\Z")
_SCRIPT_FILE = re.compile(r"(?<!\.d)(?<!-d)(?<!\.tst)\.[cm]?[jt]sx?\Z")
_SUPPORT = re.compile(r"(?:^|/)_*(?:fixtures?|helpers?|support|mocks|utils?|setup)_*(?:/|\.\w+\Z)")
_NAMED_AS_TEST = re.compile(r"[._-](?:test|spec)\.\w+\Z")

_EXECUTORS = {"npm": "npx --no --", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}
# With what makes each take its arguments as files.
_RUNNERS = {
    "jest": ["--runTestsByPath"],
    "vitest": [],
    "mocha": [],
    "tape": [],
    "tap": [],
    "ava": [],
}
_LINTERS = ("eslint", "standard", "xo", "prettier", "biome", "oxlint", "jshint", "tsd", "tstyche")
_COVERAGE = re.compile(r"--(?:check-)?coverage(?:[.=].*)?")
_SELECTS_TESTS = re.compile(r".*\*.*|(?:\./)?(?:tests?|spec|__tests__)(?:[/.].*)?")
_TAKES_A_VALUE = re.compile(
    r"-[rRc]|--(?:require|import|loader|config|file|ignore|exclude|opts|dir|(?:test-)?reporter)"
)


def narrowed(command: str, root: Path, tests: Sequence[str]) -> str:
    """`tests` are relative to `root`. The command stays as it is where it cannot be narrowed."""
    program = command.partition(" ")[0]
    words: list[str] = []
    if command.endswith("pytest"):
        words = [_argument(path) for path in tests if PYTEST_FILE.search(path)]
        if any("[" in word or "::" in word for word in words):  # pytest reads a test's id there.
            return command
    elif program == "go":
        packages = {posixpath.dirname(path) for path in tests if path.endswith("_test.go")}
        if packages:
            return shlex.join(["go", "test", *(f"./{name}" for name in sorted(packages))])
    elif program == "cargo":
        found = (re.fullmatch(r"tests/([^/]+)\.rs", path) for path in tests)
        words = [f"--test={match[1]}" for match in found if match]
    elif program in _EXECUTORS:
        return _node(_EXECUTORS[program], root, tests) or command
    return f"{command} {shlex.join(words)}".strip()


def _argument(path: str) -> str:
    """So that no runner takes it for an option, or for a file of options."""
    return f"./{path}" if path.startswith(("-", "@", "+", "!")) else path


def _node(executor: str, root: Path, tests: Sequence[str]) -> str | None:
    """The runner is called directly: `npm test -- file` only adds to the script's own files."""
    files = [
        _argument(path)
        for path in tests
        if _SCRIPT_FILE.search(path) and (_NAMED_AS_TEST.search(path) or not _SUPPORT.search(path))
    ]
    try:
        scripts = json.loads((root / "package.json").read_bytes())["scripts"]
        (words,) = (step for step in _steps(scripts, "test") if step[0] not in _LINTERS)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None  # Also for a second step, which may build what the tests need.
    if not files or any(re.search(r"[*?\[\]{}()]", file) for file in files):  # Read as patterns.
        return None
    variables = []
    while words and re.match(r"\w+=|cross-env$", words[0]):
        name, is_set, value = words.pop(0).partition("=")
        variables += [f"{name}={shlex.quote(value)}"] * bool(is_set)
    if words[:1] in (["nyc"], ["c8"]):  # A part of the tests would miss the coverage limits.
        words = words[next((n for n, w in enumerate(words) if w in (*_RUNNERS, "node")), 0) :]
    runner = words[0] if words else ""
    if runner not in _RUNNERS and not (runner == "node" and "--test" in words):
        return None
    kept = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not _COVERAGE.fullmatch(word)
        and (
            word[:1] == "-"
            or _TAKES_A_VALUE.fullmatch(before)
            or not _SELECTS_TESTS.fullmatch(word)
        )
    ]
    call = shlex.join([*kept, *_RUNNERS.get(runner, []), *files])
    return " ".join([*variables, *[executor] * (runner != "node"), call])


def _steps(scripts: Mapping[str, str], name: str) -> Iterator[list[str]]:
    """The programs that a script runs, through the scripts that it calls."""
    for script in (scripts[key] for key in (f"pre{name}", name) if key in scripts):
        if re.search(r"[$`|;<>]", script):
            raise ValueError(script)
        for words in map(shlex.split, script.split("&&")):
            called = [word for word in words[1:] if word not in ("run", "run-script")]
            if words[0] in _EXECUTORS and len(called) == 1 and called[0] in scripts:
                yield from _steps(scripts, called[0])
            else:
                yield words
