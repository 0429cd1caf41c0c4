"""Says why an evaluation did not pass, and which errors a run had."""

from collections.abc import Sequence
from dataclasses import dataclass

from zelda.grading.checks.output_lines import without_colour
from zelda.records.evaluation import Evaluation, Failure
from zelda.records.measurements import CommandResult
from zelda.records.transcript import LIMITS
from zelda.report import expectations
from zelda.report.decision.summary import Decision, trial_name
from zelda.report.excerpts import output_excerpt
from zelda.report.text import capitalised, listed, one_line


@dataclass(frozen=True)
class FailedCommand:
    title: str
    """This names the command and says how it ended, with the limit that it ran into."""
    output: str


@dataclass(frozen=True)
class SharedError:
    error: Failure
    evaluations: list[Evaluation]

    def where(self, decision: Decision | None) -> str:
        return listed([trial_name(one, decision) for one in self.evaluations], most=4)


def reason(evaluation: Evaluation) -> str | None:
    """Returns the first cause of an outcome other than a clean pass, in one short sentence."""
    if evaluation.error:
        return one_line(evaluation.error.message, 200)
    if evaluation.outcome == "passed":
        return one_line(evaluation.flags[0], 200) if evaluation.flags else None
    if evaluation.outcome is None:
        return evaluation.skipped
    if limit := limit_reached(evaluation):
        return f"{capitalised(limit)}."
    metrics = evaluation.metrics
    if evaluation.outcome == "ungraded":
        causes = [f"No ruling on: {c.criterion}" for c in metrics.rulings if c.answer == "unknown"]
        causes += expectations.causes(evaluation, "unknown")
        causes += [m.reasoning for m in metrics.by_name().values() if m.score is None]
        own = evaluation.own_expectations
        if own and all(one.result == "not_applicable" for one in own):
            causes.append("None of the suite's expectations applied.")
    else:
        checks = metrics.functional_correctness
        causes = [checks.reasoning] if checks and checks.passed is False else []
        causes += expectations.causes(evaluation, "broken")
        causes += [f"Not met: {c.criterion}" for c in metrics.rulings if c.answer == "fail"]
        causes += [m.reasoning for m in metrics.by_name().values() if m.passed is False]
    return next((one_line(cause, 200) for cause in causes if cause), None)


def limit_reached(evaluation: Evaluation) -> str | None:
    """Names the limit that failed the trial. A probe's limit on turns fails none."""
    return None if evaluation.ended_early else LIMITS.get(evaluation.ending or "finished")


def failed_commands(evaluation: Evaluation, lines: int) -> list[FailedCommand]:
    """Returns each command that failed, with at most that many lines of its output."""
    checks, found = evaluation.metrics.checks, []
    if checks.build_status == "fail":
        found.append((_title("buildCommand", checks.build, evaluation), checks.build_output))
    if checks.test_status == "fail" or (checks.test_counts and checks.test_counts.failed):
        found.append((_title("testCommand", checks.test, evaluation), checks.test_output))
    found += [
        (f"The linter `{one_line(linter.command, 200)}` failed", linter.output)
        for linter in evaluation.metrics.linters
        if not linter.passed
    ]
    return [
        FailedCommand(title, output_excerpt(without_colour(output or ""), lines))
        for title, output in found
    ]


def shared_errors(evaluations: Sequence[Evaluation]) -> list[SharedError]:
    """Returns each distinct error with the evaluations that had it, the most frequent first."""
    groups: dict[Failure, list[Evaluation]] = {}
    for evaluation in evaluations:
        if evaluation.error:
            groups.setdefault(evaluation.error, []).append(evaluation)
    errors = (SharedError(*group) for group in groups.items())
    return sorted(errors, key=lambda one: -len(one.evaluations))


def _title(key: str, result: CommandResult | None, evaluation: Evaluation) -> str:
    if not result:  # The original stored neither the command nor how it ended.
        return f"{key} failed"
    ending = result.ending
    if result.timed_out:
        stored = evaluation.provenance.suite if evaluation.provenance else {}
        seconds = stored.get("execution", {}).get("checkTimeoutSeconds")
        ending = "ran past execution.checkTimeoutSeconds"
        if isinstance(seconds, int | float):
            ending += f" ({seconds:g} s)"
    return f"{key} `{one_line(result.command, 200)}` {ending}"
