"""Chooses the one thing to do after a run, and says what it costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from zelda.errors import Code, ZeldaError
from zelda.experiment.projection import trials_to_settle_any
from zelda.experiment.sample_size import trials_short_of_a_large_effect
from zelda.records.evaluation import Evaluation
from zelda.report import figures
from zelda.report.decision import answer
from zelda.report.decision.summary import Decision, Summary
from zelda.report.text import counted, listed
from zelda.runs.plan import Plan
from zelda.runs.status import Run

_OPEN = ("undecided", answer.NOT_FOUND, "not compared")
_LEAVE = "Leave the set-up as it is: no piece was shown to be worth removing."
_ERRORS_FROM_PROJECT_FILES = (
    Code.SETUP_COMMAND_FAILED,
    Code.MCP_SERVER_FAILED,
    Code.PLUGIN_FAILED,
    Code.CONTAINER_START_FAILED,
    Code.DEVCONTAINER_INVALID,
)


@dataclass(frozen=True)
class NextStep:
    text: str
    """This is a whole sentence without its command, because an editor offers a button instead."""
    command: str | None = None
    evaluation: Evaluation | None = None
    """This is the evaluation to look at, which a page can link to."""
    trials: int | None = None
    """The command adds this many trials of each suite."""


def next_step(run: Run, decision: Decision | None) -> NextStep:
    if run.status in ("pending", "running"):
        return NextStep("Follow the run to its end.", f"zelda show {run.id} --follow")
    # Advice counts the missing trials against itself, so it stands without them.
    is_open = not decision or any(one.answer in _OPEN for one in decision.summaries)
    if is_open and (step := finish(run)):
        return step
    if not decision:
        return _without_a_comparison(run)
    if removable := [one.names.subject for one in decision.summaries if one.answer == "remove"]:
        return _remove(removable)
    open_ones = [one for one in decision.summaries if one.answer in _OPEN]
    if open_ones and (step := _look_closer(open_ones) or _add_trials(run, open_ones)):
        return step
    if decision.only:
        return step_after(decision.only)
    return NextStep(_LEAVE)


def step_after(summary: Summary) -> NextStep:
    """Returns the step that follows from a comparison's answer, when no trials are to be added."""
    names, conclusion = summary.names, summary.conclusion
    is_edit = conclusion.baseline.kind == "ref"
    match summary.answer:
        case "keep" if is_edit:
            is_new = conclusion.baseline.subject == "HEAD"
            return NextStep("Commit the edit." if is_new else "Merge the edit, or leave it in.")
        case "keep" if conclusion.baseline.kind == "none":
            return NextStep("See what it costs to test each piece.", "zelda ablate --dry-run")
        case "keep":
            return NextStep(f"{names.keep}. There is nothing to change.")
        case "revert" if is_edit:
            return NextStep("Undo the edit, or reword it and compare again.")
        case "revert" if conclusion.baseline.kind == "none":
            return NextStep("See what it costs to find the piece.", "zelda ablate --dry-run")
        case "revert":
            return NextStep(f"{names.drop}.")
        case "remove":
            return _remove([names.subject])
        case "trade-off":
            return NextStep(f"{names.keep} only if the gain is worth more to you than the loss.")
        case "untested":
            return NextStep("Write a suite whose task needs it.", "zelda new NAME")
        case "not finished":
            return NextStep("Wait for the trials to end.")
        case "not compared" | "undecided":
            return NextStep("Run the comparison again, with more trials.")
    return NextStep(_choice(summary))


def step_after_evaluation(one: Evaluation, *, with_transcript: bool, has_changes: bool) -> NextStep:
    """Returns the step for someone who has just looked at an evaluation."""
    if one.status != "done":
        return NextStep("See how its run stands.", f"zelda show {one.run_id or 'latest'}")
    if one.outcome == "ungraded":
        return NextStep("Remove the cause, and grade it again.", f"zelda rescore {one.id}")
    is_elsewhere = one.provenance and any(map(one.provenance.suite.get, ("ref", "repo")))
    if one.outcome == "passed" and has_changes and not (one.is_flagged_pass or is_elsewhere):
        return NextStep("If you want the agent's work, take it.", f"zelda apply {one.id}")
    if not with_transcript:
        return NextStep("See what the agent did.", f"zelda show {one.id} --transcript --diff")
    return NextStep("Edit your set-up, and see whether that helps.", "zelda run --against HEAD")


def can_add_trials(run: Run) -> bool:
    """Trials cannot be added to a trim, a run that only grades again, or one that a person made."""
    if run.trim:
        return False
    try:
        return run.folder.plan.exists() and bool(Plan.load(run.folder.plan).cells)
    except ZeldaError:
        return False


def _choice(summary: Summary) -> str:
    """Says how to choose between two sides when the trials favour neither."""
    conclusion = summary.conclusion
    if answer.hints(conclusion) or not conclusion.any_passed:
        return "Change nothing on the strength of this run."
    if conclusion.tokens < 0:
        return f"{summary.names.keep}, since it is shorter and no harm was found."
    if conclusion.tokens > 0:
        return f"{summary.names.keep} only if it serves a purpose that these suites do not test."
    return "Choose whichever side you prefer."


def _remove(pieces: Sequence[str]) -> NextStep:
    if len(pieces) == 1:
        return NextStep(f"Delete {pieces[0]} from the set-up.")
    # Each was left out alone, and two pieces may stand in for each other.
    return NextStep(f"Delete {listed(pieces)}, and then test that edit as a whole.")


def finish(run: Run) -> NextStep | None:
    missing = [one for one in run.evaluations if one.status != "done"]
    if not (missing and (run.folder.plan.exists() or any(one.provenance for one in missing))):
        return None
    if any(one.error and one.error.code in _ERRORS_FROM_PROJECT_FILES for one in missing):
        # `resume` would use the project's files as they were.
        return NextStep("Fix the cause of the error in the project's files, and start a new run.")
    count = "evaluation" if len(missing) == 1 else counted(len(missing), "evaluation")
    what = f"the missing {count}{_price(run, len(missing))}."
    if run.reason:
        return NextStep(f"Raise the budget to run {what}", f"zelda resume {run.id} --budget USD")
    return NextStep(f"Run {what}", f"zelda resume {run.id}")


def _look_closer(summaries: Sequence[Summary]) -> NextStep | None:
    """More trials settle nothing while no trial passes, or while the passes are in doubt."""
    trials = [one for summary in summaries for one in summary.comparison.variant_trials]
    if any(summary.conclusion.more_flagged for summary in summaries):
        return _look_at([one for one in trials if one.is_flagged_pass])
    if not any(summary.conclusion.any_passed for summary in summaries):
        return _look_at([one for one in trials if one.outcome])
    return None


def _add_trials(run: Run, summaries: Sequence[Summary]) -> NextStep | None:
    if run.status != "completed" or not can_add_trials(run):
        return None
    needed = [
        (more, one.names.subject if len(run.comparisons) > 1 else "it")
        for one in summaries
        if answer.hints(one.conclusion)
        and (more := trials_to_settle_any(one.comparison, len(run.comparisons)))
    ]
    # Without a lead to follow, the offer is to double the trials, or more if that is too few.
    short = trials_short_of_a_large_effect(summaries[0].comparison, len(run.comparisons))
    doubled = max(len(tally.evaluations) for tally in run.tallies)
    more, subject = min(needed, default=(max(short, doubled), None))
    offer = f"{counted(more, 'more trial')} of each suite"
    price = _price(run, more * len(run.tallies))
    if subject:
        text = f"{offer} would probably settle {subject}{price}."
    else:
        choice = _choice(summaries[0]) if len(run.comparisons) == 1 else _LEAVE
        text = f"{choice} If you need narrower bounds, add {offer}{price}."
    return NextStep(text, f"zelda resume {run.id} --trials {more}", trials=more)


def _without_a_comparison(run: Run) -> NextStep:
    doubtful = [e for e in run.evaluations if e.outcome != "passed" or e.is_flagged_pass]
    if step := _look_at([one for one in doubtful if one.outcome]):
        return step
    if doubtful or not run.evaluations:
        return NextStep("Start a new run.", "zelda run")
    return NextStep("Edit your set-up, and see whether that helps.", "zelda run --against HEAD")


def _look_at(evaluations: Sequence[Evaluation]) -> NextStep | None:
    if not evaluations:
        return None
    one = evaluations[0]
    name = f"{one.suite} #{one.trial}"
    if one.is_flagged_pass:
        return NextStep(f"Check the flagged pass of {name}.", f"zelda show {one.id} --diff", one)
    if one.outcome == "ungraded":
        return NextStep(f"See why {name} has no grade.", f"zelda show {one.id}", one)
    return NextStep(f"See why {name} failed.", f"zelda show {one.id} --transcript", one)


def _price(run: Run, count: int) -> str:
    """Returns a clause with the price of so many evaluations, going by those that have run."""
    if run.scripted:
        return ", at no cost with a script"
    paid = [one.cost_usd for one in run.evaluations if one.status == "done"]
    if not any(paid) or any(one.cost_unknown for one in run.evaluations):
        return ", at a price that is shown before they start"
    return f", for about {figures.money(count * fmean(paid))}"
