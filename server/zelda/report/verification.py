"""What `zelda verify` found, for the terminal and as JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from rich.console import Group, RenderableType
from rich.text import Text

from zelda.analysis.verification import Attempt, Verification
from zelda.report.figures import in_words
from zelda.report.terminal import facts, indented, plain, problem

_COLOURS = {"verified": "green", "invalid": "red", "flaky": "red", "error": "magenta"}


def verification_json(one: Verification) -> dict[str, object]:
    return {
        "suite": one.suite,
        "backend": one.backend,
        "status": one.status,
        "reason": one.reason,
        "before": [asdict(attempt) for attempt in one.before],
        "after": [asdict(attempt) for attempt in one.after],
        "error": one.error.as_json() if one.error else None,
    }


def verification_view(one: Verification) -> Group:
    status = plain(one.status, f"bold {_COLOURS.get(one.status, 'yellow')}")
    parts: list[RenderableType] = [problem(one.error.as_json()) if one.error else plain(one.reason)]
    sides = {"before": one.before, "with the solution": one.after}
    if rows := {name: _tally(attempts) for name, attempts in sides.items() if attempts}:
        parts.append(facts(rows))
    if one.output:
        parts.append(indented(plain(one.output, "dim")))
    return Group(Text.assemble(plain(one.suite, "bold"), ": ", status), *map(indented, parts), "")


def verification_summary(found: Sequence[Verification]) -> Text:
    """Of one suite it repeats the reason, which its output may have pushed off the screen."""
    said = in_words(Counter(one.status for one in found).items())
    return plain(f"{said}. {found[0].reason}" if len(found) == 1 and found[0].output else said)


def _tally(attempts: Sequence[Attempt]) -> str:
    counts = Counter(attempt.result for attempt in attempts)
    return ", ".join(f"{result} {count} of {len(attempts)}" for result, count in counts.items())
