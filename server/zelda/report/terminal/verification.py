"""Shows what `zelda verify` found."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from zelda.grading.checks.verification import CheckAttempt, Verification
from zelda.report.figures import in_words
from zelda.report.history import tests_in_words
from zelda.report.terminal.blocks import facts, indented, plain, problem

_COLOURS = {"verified": "green", "invalid": "red", "flaky": "red", "error": "magenta"}


def verification_view(one: Verification) -> Group:
    status = plain(one.status, f"bold {_COLOURS.get(one.status, 'yellow')}")
    parts: list[RenderableType] = [problem(one.error.as_json()) if one.error else plain(one.reason)]
    sides = {"before": one.before, "with the solution": one.after}
    if rows := {name: _tally(attempts) for name, attempts in sides.items() if attempts}:
        if one.tests:
            rows["tests"] = tests_in_words(one.tests)
        parts.append(facts(rows))
    parts += [problem(warning.as_json(), "warning") for warning in one.warnings]
    if one.output:
        parts.append(indented(plain(one.output, "dim")))
    return Group(Text.assemble(plain(one.suite, "bold"), ": ", status), *map(indented, parts), "")


def verification_summary(found: Sequence[Verification]) -> Text:
    """Counts the results.

    For a single suite it repeats the reason, which the output may have pushed off the screen.
    """
    said = in_words(Counter(one.status for one in found).items())
    return plain(f"{said}. {found[0].reason}" if len(found) == 1 and found[0].output else said)


def _tally(attempts: Sequence[CheckAttempt]) -> str:
    counts = Counter(attempt.result for attempt in attempts)
    return ", ".join(f"{result} {count} of {len(attempts)}" for result, count in counts.items())
