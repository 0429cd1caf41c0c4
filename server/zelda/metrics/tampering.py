"""An agent can make tests pass by changing them, or what runs them."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterable
from typing import Any

from zelda.workspace.workspace import Changed

_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|__snapshots__)/"
    r"|(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$"
)
_WHOLE_FILES = re.compile(
    r"conftest\.py|\.?pytest\.(?:ini|toml)|\.coveragerc|(?:pytest|unittest|sitecustomize)\.py|\.npmrc"
    r"|(?:vitest|jest|playwright)\.(?:config|workspace|setup)\.\w+|\.mocharc\..*|\.(?:nyc|c8)rc.*"
)
_SECTION = rb"(?m)^\[\[?(?:%s)\b[^\n]*(?:\n(?!\[)[^\n]*)*\n?"
# Files that also hold what a task may have to change, such as dependencies.
_PARTS = {
    "pyproject.toml": re.compile(_SECTION % rb"tool\.pytest|tool\.coverage"),
    "setup.cfg": re.compile(_SECTION % rb"tool:pytest|coverage"),
    "tox.ini": re.compile(_SECTION % rb"pytest|testenv|coverage"),
    "Makefile": re.compile(rb"(?m)^(?:test|check)[\w-]*:[^\n]*(?:\n\t[^\n]*)*\n?"),
}
_PACKAGE_KEYS = ("jest", "mocha", "vitest", "nyc", "c8", "ava")
_TEST_SCRIPT = re.compile(r"(?:pre|post)?(?:test|coverage)\b")


def steers_the_runner(path: str) -> bool:
    return bool(_WHOLE_FILES.fullmatch(posixpath.basename(path)))


def changed_tests(changes: Iterable[Changed]) -> list[str]:
    """Existing tests only: adding one is the job."""
    return [c.path for c in changes if c.before is not None and _TEST.search(c.path)]


def restorations(changes: Iterable[Changed], test_command: str) -> dict[str, bytes | None]:
    """Each file whose part in running the tests changed, with that part as it was."""
    restored = {change.path: _restored(change, test_command) for change in changes}
    return {c.path: restored[c.path] for c in changes if restored[c.path] != c.after}


def _restored(change: Changed, test_command: str) -> bytes | None:
    name, before, after = posixpath.basename(change.path), change.before, change.after
    is_script = name.endswith(".sh") and before is not None and name in test_command
    if steers_the_runner(name) or is_script:
        return before
    if name == "package.json" and before is not None:
        return _restored_package(before, after)
    if name not in _PARTS:
        return after
    old, new = (
        [part.strip() for part in _PARTS[name].findall(text or b"")] for text in (before, after)
    )
    if old != new:
        after = b"\n".join([_PARTS[name].sub(b"", after or b""), *old, b""])
    # TOML has more ways to write a table than a pattern can know.
    return before if name == "pyproject.toml" and _tables(before) != _tables(after) else after


def _tables(pyproject: bytes | None) -> object:
    try:
        tools = tomllib.loads((pyproject or b"").decode("utf-8-sig")).get("tool", {})
        return tools.get("pytest"), tools.get("coverage")
    except (ValueError, AttributeError):
        return None


def _restored_package(before: bytes, after: bytes | None) -> bytes | None:
    try:
        old, new = json.loads(before), json.loads(after or b"")
        restored = _with_theirs(new, old, _PACKAGE_KEYS)
        scripts = old.get("scripts", {}), new.get("scripts", {})
        names = [name for listed in scripts for name in listed if _TEST_SCRIPT.match(name)]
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
