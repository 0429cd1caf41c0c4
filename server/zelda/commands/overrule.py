"""Puts a person's answer on a criterion in the place of the judge's, and keeps both."""

from typing import Literal

from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.grading.judge.criteria import measurement_of
from zelda.grading.score import outcome
from zelda.records.evaluation import Evaluation
from zelda.records.judge_checks import JudgeCheck, keep_checks
from zelda.records.results import Results
from zelda.report.text import one_line
from zelda.runs.ids import find_id


def overrule(
    project: Project, name: str, number: int, answer: Literal["pass", "fail"], reason: str
) -> Evaluation:
    """`number` counts the evaluation's criteria from 1."""
    results = Results(project.results_dir)
    evaluation = results.load(find_id(results, name, "evaluation"))
    rulings, origin = list(evaluation.metrics.rulings), evaluation.provenance
    if not (evaluation.status == "done" and rulings and origin):
        raise ZeldaError(
            Code.NOTHING_TO_GRADE,
            f"{evaluation.id} has no ruling to overrule",
            "Name a finished evaluation with criteria, and not one that the original stored.",
        )
    if not 1 <= number <= len(rulings):
        listing = (f"{n}. {one_line(one.criterion, 100)}" for n, one in enumerate(rulings, start=1))
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            f"{evaluation.id} has no criterion {number}",
            "\n".join(["Its criteria are:", *listing]),
        )
    ruling = rulings[number - 1] = rulings[number - 1].overruled(answer, reason)
    suite, metrics = origin.resolved_suite(), evaluation.metrics.adding(measurement_of(rulings))
    own, ending = evaluation.own_expectations, evaluation.ending or "finished"
    check = JudgeCheck(
        suite=evaluation.suite,
        model=suite.judge_model,
        scripted=evaluation.scripted,
        work="person",
        evaluation=evaluation.id,
        should_pass=answer == "pass",
        answers={ruling.criterion: ruling.judge_verdict or ""},
    )
    keep_checks(
        results.folder,
        [check],
        lambda old: old.evaluation == evaluation.id and ruling.criterion in old.answers,
    )
    evaluation = evaluation.overruled(
        metrics, outcome(ending, metrics, own, is_probe=suite.is_probe)
    )
    results.save(evaluation)
    return evaluation
