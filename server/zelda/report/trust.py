"""Says how far a run can be trusted: which suites told nothing, and how its judge was checked."""

from collections import Counter
from collections.abc import Sequence

from zelda.errors import ZeldaError
from zelda.experiment.agreement import Agreement
from zelda.records.evaluation import Evaluation
from zelda.records.judge_checks import JudgeChecks
from zelda.report.failures import limit_reached
from zelda.report.text import counted, listed, one_line
from zelda.runs.status import Run

# Fewer failures than this are what a fair but hard suite often gives.
_FEWEST_TRIALS = 3
_MOST_NAMED = 5


def trust_notes(run: Run) -> list[str]:
    return [*suites_that_tell_nothing(run.evaluations), *judge_notes(run)]


def suites_that_tell_nothing(evaluations: Sequence[Evaluation]) -> list[str]:
    suites: dict[str, list[Evaluation]] = {}
    for one in evaluations:
        suites.setdefault(one.suite, []).append(one)
    notes = []
    for name, planned in suites.items():
        trials = [one for one in planned if one.outcome]
        hope = any(one.unfinished or one.outcome == "passed" for one in planned)
        if len(trials) >= _FEWEST_TRIALS and not hope:
            ((cause, count),) = Counter(map(_cause, trials)).most_common(1)
            notes.append(
                f"{name} passed in none of its {len(trials)} trials, so it tells nothing about "
                f"the pass rate. In {count} of them, {cause}"
            )
    if rest := notes[_MOST_NAMED:]:
        return [*notes[:_MOST_NAMED], f"{counted(len(rest), 'more suite')} never passed."]
    return notes


def _cause(trial: Evaluation) -> str:
    """Names the first thing that stood in a trial's way, since the later ones follow from it."""
    verify, checks = f"`zelda verify {trial.suite}`", trial.metrics.functional_correctness
    if trial.missing_program:
        return f"a check could not start its program. Try {verify}."
    if limit := limit_reached(trial):
        return f"{limit}. Raise that limit, or make the task smaller."
    if any(command.timed_out for command in trial.metrics.checks.commands):
        return "a check ran out of time. Raise execution.checkTimeoutSeconds."
    if checks and checks.passed is None:
        return f"the checks measured nothing. Try {verify}."
    if checks and not checks.passed:
        if trial.provenance and trial.provenance.hidden_tests:
            return f"the hidden tests failed. The prompt may lack what they need: try {verify}."
        return f"the checks failed. {verify} shows whether they can pass."
    if ruling := next((one for one in trial.metrics.rulings if one.answer != "pass"), None):
        said = "failed" if ruling.answer == "fail" else "could not tell"
        criterion = one_line(ruling.criterion, 80)
        return f"the judge {said} “{criterion}”. Try `zelda verify --judge {trial.suite}`."
    if missed := [one for one in trial.own_expectations if one.result in ("broken", "unknown")]:
        return f"the expectation {missed[0].name} was {missed[0].result}."
    return "nothing decided the outcome. Give it a check, a criterion or an expectation."


def judge_notes(run: Run) -> list[str]:
    """Counts only what was asked of the same model, on criteria that this run has too."""
    judged = [one for one in run.evaluations if one.metrics.rulings and one.provenance]
    if not judged:
        return []
    asked = {
        (one.provenance.suite.get("judgeModel"), one.scripted, one.suite, ruling.criterion)
        for one in judged
        if one.provenance
        for ruling in one.metrics.rulings
    }
    try:
        stored = JudgeChecks.read(run.folder.path.parent).checks
    except ZeldaError as error:
        return [f"How far the judge was checked is unknown. {error.message}"]
    checks = [
        one
        for one in stored
        if all((one.model, one.scripted, one.suite, text) in asked for text in one.answers)
    ]
    if not checks:
        # A script's rulings are known to the person who wrote it.
        unchecked = "The judge has not been checked on these criteria: see `zelda verify --judge`."
        return [] if run.scripted else [unchecked]
    said = agreement_in_words(Agreement(checks))
    measured = {one.suite for one in checks if one.work != "person"}
    if rest := sorted({one.suite for one in judged} - measured):
        said += f" `zelda verify --judge` has not tried it on {listed(rest, most=3)}."
    return [said]


def agreement_in_words(agreement: Agreement) -> str:
    (low, high), cases = agreement.interval, counted(len(agreement.checks), "known case")
    said = (
        f"The judge was right in {agreement.agreed} of {cases}"
        f" (95%: {low:.0%} to {high:.0%}). False passes: {agreement.false_passes} of "
        f"{agreement.bad_work}."
    )
    if people := sum(one.work == "person" for one in agreement.checks):
        said += f" A person ruled on {people} of the cases."
    return said
