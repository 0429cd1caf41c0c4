"""Sorts a suite's tests by how each ended, in repeated runs before the solution and with it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from zelda.grading.checks.correctness import Tested
from zelda.grading.checks.test_names import Ending


@dataclass(frozen=True)
class SortedTests:
    """Each list holds the ids of tests. A test with parameters counts as one."""

    fail_to_pass: list[str]
    pass_to_pass: list[str]
    failing: list[str]
    """These fail with the solution every time."""
    flaky: list[str]
    """These ended differently on the same code, or the suite says that they do."""


def sort_tests(
    before: Sequence[Tested | None], after: Sequence[Tested | None], known_flaky: Collection[str]
) -> SortedTests | None:
    """Returns None unless the runner named its tests."""
    unsolved, solved = list(filter(None, before)), list(filter(None, after))
    if not (unsolved and solved and all(run.names_all for run in solved)):
        return None
    # Code that does not compile names no test, and passes none.
    if any(run.counts and run.counts.passed and not run.names_all for run in unsolved):
        return None
    flaky = {*known_flaky, *_unsteady(unsolved), *_unsteady(solved)}
    passing, passed_before = _ids(solved[0], "passed"), _ids(unsolved[0], "passed")
    steady = sorted(passing.keys() - flaky)
    return SortedTests(
        [id for id in steady if passed_before[id] < passing[id]],
        [id for id in steady if passed_before[id] >= passing[id]],
        sorted(_ids(solved[0], "failed").keys() - passing.keys() - flaky),
        sorted(flaky),
    )


def _unsteady(runs: Sequence[Tested]) -> set[str]:
    """A name that only one run has is not among them, since a name may hold a time or a port."""
    tallies = [(_ids(run, "passed"), _ids(run, "failed")) for run in runs]
    return {
        id
        for passed, failed in tallies
        for other_passed, other_failed in tallies
        for id in failed
        if failed[id] > other_failed[id] and other_passed[id] > passed[id]
    }


def _ids(run: Tested, ending: Ending) -> Counter[str]:
    return Counter(case.id for case in run.cases if case.ending == ending)
