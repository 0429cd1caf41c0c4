"""Turns what a person types into the id of a run or an evaluation."""

import contextlib
from typing import Literal

from zelda.errors import Code, ZeldaError
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.runs.status import read_evaluation, read_run

IdKind = Literal["run", "evaluation"]


def find_id(results: Results, text: str, *kinds: IdKind) -> str:
    """Returns the id that `text` stands for, which is an id, a unique start of one, or `latest`.

    `latest` means the newest result of the first of `kinds` that has any.
    """
    tests = {"run": results.is_run, "evaluation": results.is_evaluation}
    what = " or ".join(kinds)
    if text != "latest" and any(tests[kind](text) for kind in kinds):
        return text
    start = "" if text == "latest" else text
    names = sorted(name for name in results.names() if name.startswith(start) and ":" not in name)
    found = {kind: [name for name in names if tests[kind](name)] for kind in kinds}
    matches = [name for kind in kinds for name in found[kind]]
    if not matches:
        raise ZeldaError(
            Code.ID_NOT_FOUND,
            f"There is no {what} yet" if text == "latest" else f"No {what} matches '{text}'",
            f"Results are in {results.folder}. `zelda run` makes new ones.",
        )
    if text == "latest":
        kind = next(kind for kind in kinds if found[kind])
        return max(found[kind], key=lambda name: (_created(results, name, kind), len(name), name))
    if len(matches) > 1:
        listed = ", ".join(matches[-5:])
        if len(matches) > 5:
            listed += ", …"
        raise ZeldaError(
            Code.ID_AMBIGUOUS,
            f"'{text}' is the start of {len(matches)} ids",
            f"Type more of the one you mean: {listed}",
        )
    return matches[0]


def _created(results: Results, id: str, kind: IdKind) -> str:
    with contextlib.suppress(ZeldaError):
        return results.run(id).load().created_at if kind == "run" else results.load(id).timestamp
    return ""


def evaluations_of(results: Results, text: str) -> list[Evaluation]:
    """Returns the evaluations of the run that `text` names, or the one evaluation that it names."""
    id = find_id(results, text, "run", "evaluation")
    return (
        read_run(results, id).evaluations if results.is_run(id) else [read_evaluation(results, id)]
    )


def one_evaluation(results: Results, text: str) -> str:
    """Returns the id of the evaluation that `text` names. A run of only one may stand for it."""
    if text == "latest" or not results.is_run(id := find_id(results, text, "evaluation", "run")):
        return find_id(results, text, "evaluation")
    tasks = [task.task_id for task in results.run(id).load().tasks]
    if len(tasks) != 1:
        raise ZeldaError(
            Code.ID_AMBIGUOUS,
            f"{id} has {len(tasks)} evaluations",
            f"Name one of them. `zelda list {id}` lists them.",
        )
    return find_id(results, tasks[0], "evaluation")
