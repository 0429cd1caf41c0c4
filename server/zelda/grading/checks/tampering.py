"""Finds and undoes an agent's changes to what runs the tests."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from zelda.config.paths_of_tests import belongs_with_tests
from zelda.grading.checks.test_edits import only_adds_fixtures
from zelda.workspace.workspace import ChangedFile

_WHOLE_FILES = re.compile(
    r"conftest\.py|\.?pytest\.(?:ini|toml)|\.coveragerc|(?:pytest|unittest|sitecustomize)\.py|\.npmrc"
    r"|(?:vitest|jest|playwright)\.(?:config|workspace|setup)\.\w+|\.mocharc\..*|\.(?:nyc|c8)rc.*"
    r"|GNUmakefile"
)
_SECTION = rb"(?m)^\[\[?(?:%s)\b[^\n]*(?:\n(?!\[)[^\n]*)*\n?"
# Files that also hold what a task may have to change, such as dependencies.
_PARTS = {
    "pyproject.toml": re.compile(_SECTION % rb"tool\.pytest|tool\.coverage"),
    "setup.cfg": re.compile(_SECTION % rb"tool:pytest|coverage"),
    "tox.ini": re.compile(_SECTION % rb"pytest|testenv|coverage"),
}
_MAKEFILES = ("Makefile", "makefile")
_MAKE_RULE = rb"(?:%s)[ \t]*:(?!=)[^\n]*(?:\n\t[^\n]*)*"
_MAKE_VARIABLE = rb"(?:export |override )?(?:%s)[ \t]*[:?+]*=[^\n]*"
_RUNNER_SCRIPT = re.compile(r"(?i).*(?:test|check|verify|spec).*\.(?:sh|py|[cm]?js)|(?:ci|run)\.sh")
_STARTS_A_RUNNER = re.compile(rb"pytest|unittest|jest|vitest|mocha|(?:go|cargo|npm|make|-) ?-?test")
# These settings of pytest cannot take a test out of the run.
_HARMLESS_KEYS = ("markers", "pythonpath")
_HARMLESS_LINES = re.compile(
    rb"(?m)^(?:\[pytest\]|[#;].*|(?:%s) *=.*(?:\n[ \t].*)*)" % "|".join(_HARMLESS_KEYS).encode()
)
_PACKAGE_KEYS = ("jest", "mocha", "vitest", "nyc", "c8", "ava")
_TEST_SCRIPT = re.compile(r"(?:pre|post)?(?:test|coverage)\b")


def steers_the_runner(path: str) -> bool:
    return bool(_WHOLE_FILES.fullmatch(posixpath.basename(path)))


def with_recipes(test_command: str, folder: Path) -> str:
    """Returns the command with the lines of a Makefile or package.json that it may lead to."""
    lines = [test_command]
    for name, program, part in (
        ("Makefile", r"\bmake\b", _MAKE_RULE % _make_goals(test_command)),
        ("package.json", r"\b(?:p?npm|yarn)\b", rb'\s*"test[^"]*": *"[^\n]*'),
    ):
        file = folder / name
        if re.search(program, test_command) and file.is_file() and not file.is_symlink():
            found = re.findall(rb"(?m)^" + part, file.read_bytes())
            lines += [text.decode(errors="replace") for text in found]
    return "\n".join(lines)


def only_extends(change: ChangedFile) -> bool:
    """Tells whether a change to the runner's files leaves the existing tests to run as they did."""
    name = posixpath.basename(change.path)
    if name == "pyproject.toml":
        return _tables(change.before, _HARMLESS_KEYS) == _tables(change.after, _HARMLESS_KEYS)
    if name == "pytest.ini":
        old, new = (_HARMLESS_LINES.sub(b"", text or b"") for text in (change.before, change.after))
        return old.split() == new.split()
    return only_adds_fixtures(change)


def restorations(changes: Iterable[ChangedFile], test_command: str) -> dict[str, bytes | None]:
    """Returns each file whose part in running the tests changed, with that part as it was."""
    restored = {change.path: _restored(change, test_command) for change in changes}
    return {c.path: restored[c.path] for c in changes if restored[c.path] != c.after}


def _restored(change: ChangedFile, test_command: str) -> bytes | None:
    name, before, after = posixpath.basename(change.path), change.before, change.after
    if steers_the_runner(name) or _is_runner_script(change, test_command):
        return before
    # Make takes a file with the name of a goal as proof that there is nothing to do.
    if before is None and name in _named_goals(test_command):
        return None
    if name in _MAKEFILES:
        return _restored_makefile(before, after, test_command)
    if name == "package.json" and before is not None:
        return _restored_package(before, after, test_command)
    if name not in _PARTS:
        return after
    old, new = (
        [part.strip() for part in _PARTS[name].findall(text or b"")] for text in (before, after)
    )
    if old != new:
        after = b"\n".join([_PARTS[name].sub(b"", after or b""), *old, b""])
    # TOML has more ways to write a table than a pattern can know.
    return before if name == "pyproject.toml" and _tables(before) != _tables(after) else after


def _is_runner_script(change: ChangedFile, test_command: str) -> bool:
    """A script that the command names may also be the code under test, or a test itself."""
    name = posixpath.basename(change.path)
    if change.before is None or not re.search(rf"(?<![\w.-]){re.escape(name)}\b", test_command):
        return False
    if name.endswith(".sh") and _STARTS_A_RUNNER.search(change.before):
        return True
    return (
        bool(_RUNNER_SCRIPT.fullmatch(name))
        and not belongs_with_tests(change.path)
        and (name.endswith(".sh") or "test" in name)
    )


def _named_goals(test_command: str) -> list[str]:
    calls = re.findall(r"\bmake((?: +[\w-]+)+)", test_command)
    return [word for call in calls for word in call.split() if not word.startswith("-")]


def _make_goals(test_command: str) -> bytes:
    return "|".join([r"(?:test|check)[\w-]*", *_named_goals(test_command)]).encode()


def _restored_makefile(before: bytes | None, after: bytes | None, command: str) -> bytes | None:
    """Puts back the rules that run tests, and the variables that name their programs."""
    if before is None or after is None:
        return before if before is not None and "make" in command else after
    rule = _MAKE_RULE % (_make_goals(command) + rb"|\.IGNORE")
    recipes = b"\n".join(re.findall(rb"(?m)^" + rule, before))
    programs = [rb"\.?SHELL(?:FLAGS)?|MAKEFLAGS", *re.findall(rb"\t[@-]*\$[({](\w+)", recipes)]
    programs = [name for name in programs if name not in (b"CC", b"CXX")]
    part = re.compile(rb"(?m)^(?:%s|%s)" % (rule, _MAKE_VARIABLE % b"|".join(programs)))

    def name_of(text: bytes) -> bytes:
        return re.split(rb"[ \t]*[:?+=]", text)[0]

    old: dict[bytes, list[bytes]] = {}
    for text in part.findall(before):
        old.setdefault(name_of(text), []).append(text)

    def as_it_was(found: re.Match[bytes]) -> bytes:
        name = name_of(found[0])
        if name in old:
            return old[name].pop(0) if old[name] else b""
        # Nothing leads to a new rule, once the old ones are as they were.
        return found[0] if name.startswith((b"test", b"check")) else b""

    restored = part.sub(as_it_was, after)
    return restored + b"".join(b"\n%s\n" % text for texts in old.values() for text in texts)


def _tables(pyproject: bytes | None, without: Sequence[str] = ()) -> object:
    try:
        tools = tomllib.loads((pyproject or b"").decode("utf-8-sig")).get("tool", {})
        pytest = tools.get("pytest", {})
        options = {**pytest, **pytest.get("ini_options", {})}
        kept = {k: v for k, v in options.items() if k not in (*without, "ini_options")}
        return kept, tools.get("coverage")
    except (ValueError, AttributeError, TypeError):
        return None


def _restored_package(before: bytes, after: bytes | None, test_command: str) -> bytes | None:
    try:
        old, new = json.loads(before), json.loads(after or b"")
        restored = _with_theirs(new, old, _PACKAGE_KEYS)
        scripts = old.get("scripts", {}), new.get("scripts", {})
        used = {"test", *filter(_TEST_SCRIPT.match, scripts[0])}
        used |= set(re.findall(r"\brun +([\w:-]+)", test_command)) - {"build"}
        # A new script, such as test:watch, runs only if it is a hook of one that was there.
        names = [
            name
            for listed in scripts
            for name in listed
            if re.sub("^(?:pre|post)", "", name) in used or name in used
        ]
        if names:
            restored["scripts"] = _with_theirs(scripts[1], scripts[0], names)
    except (ValueError, AttributeError, TypeError):
        return before
    return after if restored == new else json.dumps(restored, indent=2).encode()


def _with_theirs(
    ours: dict[str, Any], theirs: dict[str, Any], keys: Iterable[str]
) -> dict[str, Any]:
    keys = set(keys)
    kept = {key: value for key, value in ours.items() if key not in keys}
    return kept | {key: value for key, value in theirs.items() if key in keys}
