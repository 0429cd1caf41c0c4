"""A run's suites and criteria in the states of an editor's tests."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from zelda.analysis.summary import Tally
from zelda.analysis.takeaways import Ruling, rulings
from zelda.records.evaluation import WORKING_TREE, Evaluation
from zelda.records.files import Record
from zelda.records.transcript import LIMITS
from zelda.report.details import failing_output
from zelda.report.text import one_line, visible
from zelda.runs.status import Run

State = Literal["queued", "started", "passed", "failed", "errored", "skipped"]
# Editors have no state for what could not be graded, and would show a skip among passes as a pass.
_STATES: dict[str, State] = {
    "failed": "failed",
    "error": "errored",
    "ungraded": "errored",
    "cancelled": "skipped",
    "passed": "passed",
}
_RULINGS: dict[str, State] = {"pass": "passed", "fail": "failed"}
_OUTPUT_LINES = 40
_QUOTE_WIDTH = 120


class Standing(Record):
    name: str
    """A suite's, or a criterion's text."""
    state: State
    messages: list[str] = []
    duration_ms: int | None = None
    criteria: list["Standing"] = []


def standings(run: Run) -> list[Standing]:
    """By the working tree's trials. Those of other set-ups say nothing of the files as they are."""
    return [_suite(tally) for tally in run.tallies if tally.variant == WORKING_TREE]


def _suite(tally: Tally) -> Standing:
    trials = tally.evaluations
    if any(trial.unfinished for trial in trials):
        started = tally.count("pending") < len(trials)
        return Standing(name=tally.suite, state="started" if started else "queued")
    state = next((state for word, state in _STATES.items() if tally.count(word)), "skipped")
    causes = Counter(visible(cause) for trial in trials for cause in _causes(trial))
    firsts: dict[str, list[str]] = {}
    for cause in causes.elements():  # The same cause has other output in every trial.
        firsts.setdefault(cause.partition("\n")[0], []).append(cause)
    ruled = rulings(trials)
    # Where a trial has no ruling, the others' passes do not speak for it.
    whole = {t: r for t, r in ruled.items() if r.worst.verdict != "pass" or r.trials == len(trials)}
    return Standing(
        name=tally.suite,
        state=state,
        messages=[_share(len(same), len(trials)) + same[0] for same in firsts.values()],
        duration_ms=tally.duration_ms // len(trials),
        criteria=[_criterion(text, ruling, trials) for text, ruling in whole.items()],
    )


def _causes(trial: Evaluation) -> Iterator[str]:
    """All that kept it from passing, but for its criteria, which speak on their own lines."""
    mark = _mark([trial])
    if trial.error:
        yield f"Error {trial.error.code}: {trial.error.message}\n{trial.error.user_message}"
    if trial.status != "done" or trial.outcome == "passed":
        return
    if limit := LIMITS.get(trial.ending or "finished"):
        yield f"{limit.capitalize()}{mark}."
    checks = trial.metrics.get("functionalCorrectness")
    if checks and checks.passed is False:
        outputs = failing_output(trial, _OUTPUT_LINES).values()
        yield "\n\n".join([checks.reasoning + mark, *outputs])
    if trial.outcome == "ungraded":
        deciding = (checks, trial.metrics.get("requirementFulfillment"))
        reasons = [metric.reasoning for metric in deciding if metric and metric.passed is None]
        none = "Neither functionalCorrectness nor requirementFulfillment is on."
        yield f"Ungraded: {' '.join(reasons) or none}"


def _criterion(text: str, ruling: Ruling, trials: Sequence[Evaluation]) -> Standing:
    worst, state = ruling.worst, _RULINGS.get(ruling.worst.verdict, "errored")
    said = _share(ruling.count, ruling.trials) + "The judge cannot tell. " * (state == "errored")
    said += one_line(worst.reason, 2000)
    # Only the first line is shown beside the criterion.
    said += f" “{one_line(worst.quote, _QUOTE_WIDTH)}”" * bool(worst.quote) + _mark(trials)
    if "\n" in worst.quote or len(worst.quote) > _QUOTE_WIDTH:
        said += f"\n\n{visible(worst.quote)}"
    return Standing(name=text, state=state, messages=[said] * (state != "passed"))


def _share(count: int, trials: int) -> str:
    return f"{count} of {trials} trials: " * (trials > 1)


def _mark(trials: Sequence[Evaluation]) -> str:
    return " (scripted)" * any(trial.scripted for trial in trials)
