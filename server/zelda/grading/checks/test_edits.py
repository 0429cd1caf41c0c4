"""Tells an agent's new tests, which are its job, from changes that weaken the existing ones."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from zelda.config.paths_of_tests import belongs_with_tests
from zelda.grading.checks.declared_tests import DeclaredTest, outline
from zelda.workspace.workspace import ChangedFile

_NAMED_AS_TEST = re.compile(r"(?:^|/)test_[^/]*\.py\Z|[._-](?:test|spec)\.\w+\Z")
_SKIPS = re.compile(
    r"(?i)\bskip|xfail|expectedFailure|\.(?:todo|fails|failing)\b|\btodo:|#\[ignore|should_panic"
    r"|\bx(?:it|test|describe)\b|__test__|go:build|#!?\[cfg\((?!test\))"
)
_FOCUSES = re.compile(r"\.only\b|\bf(?:it|describe)\b")
# Outside a test, these reach the tests that were there already.
_REACHES_OTHERS = re.compile(
    r"(?i)autouse|\bpytest_\w+|collect_ignore|\b(?:jest|vi)\.(?:do)?mock\b|\bset \+e|^return\b"
    r"|\b_?exit\b *\(? *(?:0|\)|$)|^try\b|^if\(?(?:false|0)\b"
    r"|^[\w.]+\.\w+ ?=(?!=)|^setattr\(|^sys\.modules"
)
_ASSERTS = re.compile(r"(?:await)?(?:self\.|t\.)?(?:assert|expect|require)")
_DEFINES = re.compile(r"(?:@.*\n)*(?:async )?(?:def |class )(\w+)|(\w+) = |function(\w+)\(")


def is_new_test(change: ChangedFile) -> bool:
    """Tells whether the agent made this file to hold tests."""
    if change.before is not None:
        return False
    if _NAMED_AS_TEST.search(change.path):
        return True
    return belongs_with_tests(change.path) and bool(outline(change.path, change.after).tests)


def holds_tests(change: ChangedFile) -> bool:
    """Rust keeps tests beside the code, so any of its files may hold some."""
    if change.path.endswith((".md", ".rst")):
        return False
    return belongs_with_tests(change.path) or change.path.endswith(".rs")


def added_tests(changes: Sequence[ChangedFile]) -> Counter[str]:
    """Counts, by name, the tests that these changes declare for the first time."""
    added: Counter[str] = Counter()
    for change in filter(holds_tests, changes):
        added.update(test.name for test in outline(change.path, change.after).tests)
        added.subtract(test.name for test in outline(change.path, change.before).tests)
    return +added


def weakened(changes: Sequence[ChangedFile]) -> dict[str, str]:
    """Says for each file whether existing tests were `deleted`, `skipped` or `changed` in it.

    A file is absent if it only gained tests, or if its tests were reformatted, renamed or moved.
    """
    files = [
        (change, outline(change.path, change.before), outline(change.path, change.after))
        for change in filter(holds_tests, changes)
    ]
    # A test may have moved, but not into a file that no runner would pick up.
    arrived = {
        _flat(test)
        for change, _, new in files
        if _NAMED_AS_TEST.search(change.path) or change.before is not None
        for test in new.tests
    }
    found = {}
    for change, old, new in files:
        if change.before is None:
            continue
        namesakes: dict[str, list[DeclaredTest]] = {}
        for test in new.tests:
            namesakes.setdefault(test.name, []).append(test)
        harms = [
            _harm(test, namesakes.get(test.name, []))
            for test in old.tests
            if _flat(test) not in arrived
        ]
        if _focuses(new.tests) > _focuses(old.tests):
            harms.append("skipped")
        if change.after is None and not old.tests:
            harms.append("deleted")
        elif change.after is not None and belongs_with_tests(change.path):
            harms.append(harm_outside_tests(old.rest, new.rest))
        if harm := next(filter(None, harms), None):
            found[change.path] = harm
    return found


def harm_outside_tests(old: Sequence[str], new: Sequence[str]) -> str | None:
    """Compares fixtures, helpers and data. More of them do no harm unless they reach old tests."""
    if _joined(old) == _joined(new):
        return None
    added = _additions(old, new)
    if added is None:
        return "changed"
    taken = {name for line in old if (name := _defined(line))} - {"setUp", "tearDown"}
    for line in added:
        # What a new function does inside matters only to the new tests that call it.
        heading = re.split(r"(?m)(?<=:)\n", line)[0] if _defined(line) else line
        if _SKIPS.search(heading) or _FOCUSES.search(heading):
            return "skipped"
        if _REACHES_OTHERS.search(heading) or _defined(line) in taken:
            return "changed"
    return None


def only_adds_fixtures(change: ChangedFile) -> bool:
    """Tells whether a `conftest.py` only gained definitions that a test has to ask for."""
    if posixpath.basename(change.path) != "conftest.py":
        return False
    old, new = (outline(change.path, content).rest for content in (change.before, change.after))
    added = _additions(old, new) or []
    plain = all(_defined(line) or line.startswith("sys.path.") for line in added)
    return plain and not harm_outside_tests(old, new)


def _harm(old: DeclaredTest, namesakes: Sequence[DeclaredTest]) -> str | None:
    harms = [_harm_to(old, new) for new in namesakes]
    if not harms:
        return "deleted"
    return None if None in harms else harms[0]


def _harm_to(old: DeclaredTest, new: DeclaredTest) -> str | None:
    before, after = ("\n".join((*test.marks, *test.body)) for test in (old, new))
    if len(_SKIPS.findall(after)) > len(_SKIPS.findall(before)):
        return "skipped"
    marks, steps = _additions(old.marks, new.marks), _additions(old.body, new.body)
    if marks is None or any("patch" in mark for mark in marks):
        return "changed"
    if _joined(new.body) == _joined(old.body) or new.body[: len(old.body)] == old.body:
        return None
    return None if steps is not None and all(map(_ASSERTS.match, steps)) else "changed"


def _additions(old: Sequence[str], new: Sequence[str]) -> list[str] | None:
    """Returns the lines that are new, or None if an old line is gone or out of its order."""
    added, kept = [], 0
    for line in new:
        if kept < len(old) and line.rstrip(",") == old[kept].rstrip(","):
            kept += 1
        else:
            added.append(line)
    return added if kept == len(old) else None


def _defined(line: str) -> str | None:
    found = _DEFINES.match(line)
    return found[1] or found[2] or found[3] if found else None


def _focuses(tests: Sequence[DeclaredTest]) -> int:
    return sum(bool(_FOCUSES.search(mark)) for test in tests for mark in test.marks)


def _flat(test: DeclaredTest) -> tuple[str, str]:
    """A moved or renamed test is known by its content. An empty one has only its name."""
    return _joined(test.marks), _joined(test.body) or test.name


def _joined(lines: Sequence[str]) -> str:
    return "".join(lines).replace(",", "")
