"""Finds the solution's code for results that were stored without it."""

from zelda.agents.registry import agent_named
from zelda.commands.dialogue import Dialogue
from zelda.config.project import Project
from zelda.errors import ZeldaError
from zelda.process import Executor
from zelda.records.evaluation import Evaluation, Provenance
from zelda.workspace.history import History
from zelda.workspace.project_snapshot import ProjectSnapshot, snapshot_project


async def with_solutions(
    evaluations: list[Evaluation], project: Project, dialogue: Dialogue, execute: Executor
) -> list[Evaluation]:
    """Returns the evaluations, each with the solution that shows which hidden tests decide."""
    lacking = {e.suite: e.provenance for e in evaluations if e.provenance and _lacks_solution(e)}
    if not lacking:
        return evaluations
    layout = agent_named(next(iter(lacking.values())).agent).layout
    start, trees = await snapshot_project(project, layout, execute), {}
    with start.history(dialogue.inform) as history:
        for name, origin in lacking.items():
            if tree := await _solution_tree(origin, start, history):
                trees[name] = tree
            else:
                dialogue.warn(
                    f"{name}: its solution, {origin.suite['solution']}, is gone or has other "
                    "tests by now, so all of its hidden tests decide."
                )
    return [
        one.with_solution(trees[one.suite]) if one.suite in trees and _lacks_solution(one) else one
        for one in evaluations
    ]


def _lacks_solution(evaluation: Evaluation) -> bool:
    origin = evaluation.provenance
    if not origin or origin.solution_tree:
        return False
    return bool(origin.hidden_tests and origin.suite.get("solution"))


async def _solution_tree(
    origin: Provenance, start: ProjectSnapshot, history: History
) -> str | None:
    try:
        tree = await start.solution_tree(origin.resolved_suite(), history)
    except ZeldaError:
        return None
    # A branch may have moved since the run.
    entries = await start.store.entries(tree) if tree else {}
    same = all(entries.get(path) == entry for path, entry in origin.hidden_tests.items())
    return tree if same else None
