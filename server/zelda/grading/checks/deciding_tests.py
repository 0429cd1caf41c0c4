"""Holds a test run against the hidden tests that decide, so that a pass is one that was seen."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from zelda.grading.checks.correctness import Decision, Tested
from zelda.grading.checks.declared_tests import ANY_TEXT, outline
from zelda.grading.checks.test_names import Case
from zelda.workspace.workspace import File

_NAMES_SHOWN = 5
_SKIPPED = "Tests were skipped ({}), and they may be hidden tests."
_SOURCE_FILE = re.compile(r"\.(?:py|[cm]?[jt]sx?)\Z")


class HiddenTests:
    """Knows which of a run's tests come from the hidden files."""

    def __init__(self, files: Mapping[str, File | None]) -> None:
        tests = {path: outline(path, file.content).tests for path, file in files.items() if file}
        self._paths = [path for path in tests if tests[path]]
        names = [test.name for declared in tests.values() for test in declared]
        self.names = [name for name in names if ANY_TEXT not in name]
        self.exist = bool(names)
        self._javascript = any(re.search(r"\.[cm]?[jt]sx?\Z", path) for path in files)
        self._named = _naming(names)

    def hold(self, case: Case) -> bool:
        file = case.place.partition("::")[0]
        if _SOURCE_FILE.search(file):
            return any(_same_file(file, path) for path in self._paths)
        # Node reports a file in which no test ran as one test, under the name of the file.
        if any(_same_file(case.name, path) for path in self._paths):
            return False
        if case.name.startswith("test_") and "." in file:  # This is pytest's dotted module.
            modules = (posixpath.basename(path).removesuffix(".py") for path in self._paths)
            return any(module in file.split(".") for module in modules)
        return bool(self._named.fullmatch(case.bare_name))

    def may_hold(self, case: Case) -> bool:
        """JavaScript can declare a test in any way, so only its file proves it to be another."""
        return self._javascript and not _SOURCE_FILE.search(case.place.partition("::")[0])


def _naming(names: Iterable[str]) -> re.Pattern[str]:
    """JUnit reports may put a group's name before a test's, and Go puts a sub-test's after it."""
    patterns = (".*".join(map(re.escape, name.split(ANY_TEXT, 2)[:2])) for name in set(names))
    return re.compile(rf"(?:.*(?: |::))?(?:{'|'.join(patterns) or '(?!)'})(?:/.*)?")


def _same_file(one: str, other: str) -> bool:
    one, other = (f"/{path}".replace("\\", "/").replace("/../", "/") for path in (one, other))
    return one.endswith(other) or other.endswith(one)


@dataclass(frozen=True)
class Reference:
    """Holds what a suite's tests did without any agent."""

    solved: Tested | None = None
    """This is the run with the solution, if there is one and it shows which tests decide."""
    unsolved: Tested | None = None
    """This is the run on the code that the agent gets. It is made only where it is needed."""
    solution_paths: Collection[str] = ()
    solution_tests: int = 0
    """The solution adds this many tests outside the hidden files, which no agent has to add."""
    visible_names: Collection[str] = ()
    """These name the tests in the other files that the solution changes."""
    flaky: Collection[str] = ()
    """The tests with these ids decide nothing."""


def decide(
    tests: Tested,
    hidden: HiddenTests,
    reference: Reference,
    own: Collection[str] = (),
    visible: Collection[str] = (),
) -> Decision:
    """Decides on a run with hidden tests.

    `own` names the tests that the agent added, and `visible` those in the other files it changed.
    """
    if tests.check.exit_code is None:
        return Decision(False)
    if not (solved := reference.solved):
        return _without_solution(tests, hidden, reference.unsolved, own)
    if solved.names_all and tests.names_all:
        visible = {*visible, *reference.visible_names}
        return _by_name(tests, solved, hidden, own, visible, reference.flaky)
    return _by_count(tests, solved, reference.solution_tests)


def shows_deciding_tests(solved: Tested, hidden: HiddenTests) -> bool:
    """Tells whether a hidden test was seen to pass with the solution."""
    if solved.check.exit_code is None or not (solved.counts and solved.counts.passed):
        return False
    endings = {case.ending for case in solved.cases if hidden.hold(case)}
    return not (solved.names_all and endings) or "passed" in endings


def _by_name(
    tests: Tested,
    solved: Tested,
    hidden: HiddenTests,
    own: Collection[str],
    visible: Collection[str],
    flaky: Collection[str],
) -> Decision:
    passing = [case for case in solved.cases if case.ending == "passed" and case.id not in flaky]
    deciding = _tally([case for case in passing if hidden.hold(case)] or passing)
    passed = _tally(case for case in tests.cases if case.ending == "passed")
    known = _naming(visible)
    unsure = _tally(c for c in passing if hidden.may_hold(c) and not known.fullmatch(c.bare_name))
    # A name may differ from run to run, and then another takes its place.
    if (unsure - deciding - passed).total() > (passed - _tally(passing)).total():
        deciding |= unsure
    unseen = deciding - passed
    failures = Counter(case for case in tests.cases if case.ending == "failed")
    broken = [case for case in failures - Counter(solved.cases) if not _is_own(case, hidden, own)]
    missed = unseen | _tally(case for case in broken if case.id not in flaky)
    if missed:
        seen = deciding.total() - unseen.total()
        names = _listed(name or place for place, name in missed)
        reason = f"passed with the solution, but not here: {names}"
        if not unseen:
            reason = f"failed here, but not with the solution: {names}"
        return Decision(False, reason, seen / (seen + missed.total()))
    return _excusing(tests, solved, deciding.total(), failures.total())


def _by_count(tests: Tested, solved: Tested, spare: int) -> Decision:
    assert solved.counts and solved.counts.passed
    needed, counts = max(solved.counts.passed - spare, 1), tests.counts
    passed = (counts.passed or 0) if counts else 0
    if passed < needed:
        return Decision(
            False, f"{passed} seen to pass, against {needed} with the solution", passed / needed
        )
    assert counts
    if counts.wrong > solved.counts.wrong:
        return Decision(False)
    return _excusing(tests, solved, needed, counts.wrong)


def _excusing(tests: Tested, solved: Tested | None, deciding: int, excused: int) -> Decision:
    """All deciding tests passed, so only a failure that nothing explains can still count."""
    assert tests.counts
    unexplained = tests.counts.wrong - excused
    if solved and solved.counts:  # Both runs may have a failure that the runner does not name.
        unexplained -= max(solved.counts.wrong - sum(c.ending == "failed" for c in solved.cases), 0)
    if unexplained > 0 or not (tests.check.ok or tests.counts.wrong):
        return Decision(False)
    reason = "the tests that failed do not decide" if tests.counts.wrong else ""
    return Decision(True, reason, 1, deciding=deciding)


def _without_solution(
    tests: Tested, hidden: HiddenTests, unsolved: Tested | None, own: Collection[str]
) -> Decision:
    counts, before = tests.counts, unsolved.counts if unsolved else None
    if not counts and before and tests.check.ok:
        return Decision(None, "the tests ended without the results that they print otherwise")
    if not counts or counts.none_ran or not hidden.exist:
        return Decision(tests.succeeded)
    if not tests.names_all:
        expected = len(hidden.names)
        if before and before.passed is not None and not before.errors:
            expected = min(expected, before.passed + before.failed + before.skipped)
        doubt = None
        if counts.skipped:
            doubt = _SKIPPED.format(counts.skipped)
        elif counts.passed is not None and counts.passed < expected:
            doubt = f"Only {counts.passed} of the {expected} hidden tests were seen to pass."
        return Decision(tests.succeeded, doubt=doubt if tests.succeeded else None)

    failures = [case for case in tests.cases if case.ending == "failed"]
    if not all(_is_own(case, hidden, own) for case in failures):
        return Decision(False)
    theirs = [case for case in tests.cases if hidden.hold(case)]
    if not (passed := [case for case in theirs if case.ending == "passed"]):
        return Decision(False, "no hidden test was seen to pass", 0)
    decision = _excusing(tests, None, len(passed), len(failures))
    expected_names = hidden.names
    if unsolved and unsolved.names_all and before and not (before.errors or before.skipped):
        # The command may choose only some of the tests, and then it did so at the start too.
        chosen = [case for case in unsolved.cases if hidden.hold(case)]
        expected_names = _among(expected_names, chosen) or expected_names
    unseen = sorted(set(expected_names) - set(_among(expected_names, passed)))
    unseen = unseen or [case.name or case.place for case in theirs if case.ending == "skipped"]
    if decision.passed and unseen:
        doubt = f"Hidden tests were skipped or did not run: {_listed(unseen)}."
        return Decision(True, decision.reason, 1, doubt)
    more_skipped = before and counts.skipped > before.skipped
    if decision.passed and more_skipped and any(map(hidden.may_hold, tests.cases)):
        return Decision(True, decision.reason, 1, _SKIPPED.format(counts.skipped))
    return decision


def _among(names: Iterable[str], cases: Iterable[Case]) -> list[str]:
    seen = "".join(f" {case.bare_name.replace('::', ' ')}\n" for case in cases)
    return [name for name in names if f" {name.replace('::', ' ')}\n" in seen]


def _is_own(case: Case, hidden: HiddenTests, own: Collection[str]) -> bool:
    return case.bare_name in own and not hidden.hold(case)


def _tally(cases: Iterable[Case]) -> Counter[tuple[str, str]]:
    return Counter((case.place, case.bare_name) for case in cases)


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(name[:200] for name in distinct[:_NAMES_SHOWN])
    more = len(distinct) - _NAMES_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown
