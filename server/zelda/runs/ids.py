"""From what a person types to the id of a run or an evaluation."""

import contextlib
from typing import Literal

from zelda.errors import Code, ZeldaError
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.runs.status import read_evaluation, read_run

Kind = Literal["run", "evaluation"]


def find_id(results: Results, text: str, *kinds: Kind) -> str:
    """An id, a unique start of one, or `latest`: the newest of the first kind that has any."""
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
        raise ZeldaError(
            Code.ID_AMBIGUOUS,
            f"'{text}' is the start of {len(matches)} ids",
            f"Type more of the one you mean: {', '.join(matches[-5:])}{', …' * (len(matches) > 5)}",
        )
    return matches[0]


def _created(results: Results, id: str, kind: Kind) -> str:
    with contextlib.suppress(ZeldaError):
        return results.run(id).load().created_at if kind == "run" else results.load(id).timestamp
    return ""


def evaluations_of(results: Results, text: str) -> list[Evaluation]:
    """A run's, or the one that is named."""
    id = find_id(results, text, "run", "evaluation")
    return (
        read_run(results, id).evaluations if results.is_run(id) else [read_evaluation(results, id)]
    )


def one_evaluation(results: Results, text: str) -> str:
    """An evaluation's id. A run that has only one may stand for it."""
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
