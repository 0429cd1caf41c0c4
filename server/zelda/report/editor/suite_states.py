"""Gives a run's suites and criteria the states that an editor's tests can have."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from zelda.config.resolution import file_of
from zelda.experiment.digest import RulingSummary, summarise_rulings
from zelda.experiment.tally import Tally
from zelda.records.evaluation import Evaluation
from zelda.records.files import Record
from zelda.report import expectations
from zelda.report.failures import failed_commands, limit_reached
from zelda.report.figures import mark_scripted
from zelda.report.text import one_line, visible
from zelda.runs.status import Run

State = Literal["queued", "started", "passed", "failed", "errored", "skipped"]
# Editors have no state for what could not be graded. It counts as errored, because they would show
# a skip among passes as a pass.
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


class ItemState(Record):
    name: str
    """This is a suite's name, or a criterion's text."""
    state: State
    messages: list[str] = []
    duration_ms: int | None = None
    criteria: list["ItemState"] = []


def suite_states(run: Run) -> list[ItemState]:
    """Returns the state of each suite, from the working tree's trials.

    Trials of other set-ups say nothing about the files as they are.
    """
    by_file: dict[str, list[Evaluation]] = {}
    for tally in (tally for tally in run.tallies if tally.variant.is_working_tree):
        is_probe = expectations.is_trigger_probe(tally.evaluations[0])
        name = file_of(tally.suite) if is_probe else tally.suite
        by_file.setdefault(name, []).extend(tally.evaluations)
    return [_suite(Tally(name, trials[0].variant, trials)) for name, trials in by_file.items()]


def _suite(tally: Tally) -> ItemState:
    trials = tally.evaluations
    if any(trial.unfinished for trial in trials):
        started = tally.count("pending") < len(trials)
        return ItemState(name=tally.suite, state="started" if started else "queued")
    state = next((state for word, state in _STATES.items() if tally.count(word)), "skipped")
    if state == "passed" and tally.flagged:  # A green tick would hide the flag's message.
        state = "errored"
    causes = Counter(visible(cause) for trial in trials for cause in _causes(trial))
    by_first_line: dict[str, list[str]] = {}
    # Causes are grouped by their first line, because the output below it differs in every trial.
    for cause in causes.elements():
        by_first_line.setdefault(cause.partition("\n")[0], []).append(cause)
    ruled = summarise_rulings(trials)
    # Where a trial has no ruling, the others' passes do not speak for it.
    whole = {t: r for t, r in ruled.items() if r.worst.answer != "pass" or r.trials == len(trials)}
    return ItemState(
        name=tally.suite,
        state=state,
        messages=[
            _trials_prefix(len(same), len(trials)) + same[0] for same in by_first_line.values()
        ],
        duration_ms=tally.duration_ms // len(trials),
        criteria=[_criterion(text, ruling, trials) for text, ruling in whole.items()],
    )


def _causes(trial: Evaluation) -> Iterator[str]:
    """Yields all that kept a trial from passing except its criteria, which have their own lines."""
    if trial.error:
        yield f"Error {trial.error.code}: {trial.error.message}\n{trial.error.user_message}"
    if trial.is_flagged_pass:
        yield from (f"Passed, but flagged: {flag}" for flag in trial.flags)
    yield from expectations.causes(trial, "broken") + expectations.asides(trial)
    if trial.status != "done" or trial.outcome == "passed":
        return
    if limit := limit_reached(trial):
        yield mark_scripted(limit.capitalize(), trial.scripted) + "."
    checks = trial.metrics.functional_correctness
    if checks and checks.passed is False:
        failed = failed_commands(trial, _OUTPUT_LINES)
        outputs = [f"{one.title}\n{one.output}".rstrip() for one in failed]
        yield "\n\n".join([mark_scripted(checks.reasoning, trial.scripted), *outputs])
    if trial.outcome == "ungraded":
        deciding = (checks, trial.metrics.requirement_fulfillment)
        reasons = [metric.reasoning for metric in deciding if metric and metric.passed is None]
        reasons += expectations.causes(trial, "unknown")
        if trial.own_expectations and not reasons:
            reasons.append("None of the suite's expectations applied.")
        none = "Neither functionalCorrectness nor requirementFulfillment is on."
        yield f"Ungraded: {' '.join(reasons) or none}"


def _criterion(text: str, ruling: RulingSummary, trials: Sequence[Evaluation]) -> ItemState:
    worst, state = ruling.worst, _RULINGS.get(ruling.worst.answer, "errored")
    said = _trials_prefix(ruling.count, ruling.trials)
    if state == "errored":
        said += "The judge cannot tell. "
    said += one_line(worst.reasoning, 2000)
    if worst.quote:  # Only the first line is shown beside the criterion.
        said += f" “{one_line(worst.quote, _QUOTE_WIDTH)}”"
    said = mark_scripted(said, any(trial.scripted for trial in trials))
    if "\n" in worst.quote or len(worst.quote) > _QUOTE_WIDTH:
        said += f"\n\n{visible(worst.quote)}"
    return ItemState(name=text, state=state, messages=[] if state == "passed" else [said])


def _trials_prefix(count: int, trials: int) -> str:
    return f"{count} of {trials} trials: " if trials > 1 else ""
