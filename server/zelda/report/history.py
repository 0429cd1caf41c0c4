"""Holds and words what `zelda new --from-history` found, for the terminal and the editor."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from zelda.errors import ZeldaError
from zelda.grading.checks.sorted_tests import SortedTests
from zelda.report.text import counted, visible

_COLUMNS = 90


@dataclass(frozen=True)
class MadeSuite:
    name: str
    file: Path
    commit: str
    warnings: Sequence[ZeldaError] = ()
    tests: SortedTests | None = None
    is_new: bool = True
    """An earlier search wrote the others."""


@dataclass(frozen=True)
class Rejection:
    commit: str
    subject: str
    reason: str
    output: str = ""


@dataclass
class HistoryResult:
    """It grows while the search goes on."""

    wanted: int
    suites: list[MadeSuite]
    rejected: list[Rejection] = field(default_factory=list)
    trying: list[str] = field(default_factory=list)
    """These are the subjects of the commits under way."""
    untried: int = 0

    @property
    def missing(self) -> int:
        return max(self.wanted - len(self.suites), 0)

    @property
    def tally(self) -> str:
        said = f"{len(self.suites)} of {counted(self.wanted, 'suite')}"
        if not self.missing:
            said = counted(len(self.suites), "suite")
        if earlier := sum(not suite.is_new for suite in self.suites):
            said += f" ({earlier} from before)"
        if self.rejected:
            said += f", {counted(len(self.rejected), 'commit')} rejected"
        return said

    @property
    def shortfall(self) -> str | None:
        """Says why a finished search has too few suites, and what to do."""
        if not self.missing:
            return None
        if self.untried:
            return (
                "Stopped, because so many commits in a row were rejected. Mend a cause that they "
                f"share, or search again to go on with {counted(self.untried, 'other commit')}."
            )
        return (
            "No other small commit changes both code and tests. A suite can be drafted from a "
            "larger one by name. A shallow clone needs `git fetch --unshallow`."
        )


def tests_in_words(tests: SortedTests) -> str:
    counts = {
        "fail-to-pass": tests.fail_to_pass,
        "pass-to-pass": tests.pass_to_pass,
        "failing with the solution": tests.failing,
        "flaky": tests.flaky,
    }
    return ", ".join(f"{len(ids):,} {kind}" for kind, ids in counts.items() if ids)


def history_text(result: HistoryResult, ending: str | None) -> str:
    """Returns the whole result as plain text, in which nobody's words can become markup."""
    advice = textwrap.wrap(ending or "Review their prompts before you run them.", _COLUMNS)
    blocks = [[f"{result.tally}.", *advice]]
    for suite in result.suites:
        lines = [f"verified {suite.file.name}"]
        lines += [f"  {tests_in_words(suite.tests)}"] if suite.tests else []
        blocks.append(lines + [f"  {one.message}. {one.user_message}" for one in suite.warnings])
    for one in result.rejected:
        output = [f"    {line}" for line in one.output.splitlines()]
        blocks.append([f"rejected {one.commit[:10]} {one.subject}", f"  {one.reason}", *output])
    return visible("\n\n".join(map("\n".join, blocks))) + "\n"
