"""Adds a trim's next stage to its run, from the run's own snapshot."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from zelda.agents.credentials import read_dotenv
from zelda.agents.registry import agent_named
from zelda.experiment.trim.conclusion import SCREENING, TRIMMED, Trim
from zelda.experiment.trim.stages import PlannedTrial, next_stage
from zelda.experiment.variants import LeavingOut
from zelda.git import Store
from zelda.records.evaluation import Evaluation, EvaluationSpec
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.records.trim_plan import TrimPlan
from zelda.records.variant import WORKING_TREE
from zelda.runs.edit import keep_patch
from zelda.runs.plan import Plan, Slot
from zelda.setup.files import Scope
from zelda.workspace.trees import edit_tree, placed, read_tree
from zelda.workspace.workspace import explain_missing_snapshot


async def add_stage(
    run: RunFolder, earlier: Sequence[Evaluation], store: Store, project_root: Path
) -> list[Evaluation]:
    """Stores the next stage's evaluations, if there is one, and returns them.

    They count only once the caller has put them in run.yaml. What a kill leaves before that is
    replaced by the next call.
    """
    trim_plan, plan = TrimPlan.load(run.trim), Plan.load(run.plan)
    if not (trials := next_stage(Trim(trim_plan.design, earlier))):
        return []
    with explain_missing_snapshot(store):
        cells = await _cells(run, trim_plan, plan, trials, store, project_root)

    results, stage = Results(run.path.parent), trials[0].trim.stage
    listed = {one.id for one in earlier}
    abandoned = {
        id
        for id, slot in plan.slots.items()
        if id not in listed and (of := plan.cells[slot.cell].trim) and of.stage >= stage
    }
    for id in abandoned:
        shutil.rmtree(results.path(id), ignore_errors=True)
    plan = plan.without_slots(abandoned)

    # The trials of a suite and variant are numbered through all stages, so that each has a name.
    before = Counter((one.suite, one.variant) for one in earlier)
    slots = {
        results.new_evaluation_id(one.suite): Slot(
            cell=cell, trial=before[one.suite, one.variant] + one.round, batch=1
        )
        for cell, one in enumerate(trials, len(plan.cells))
    }
    plan = plan.with_cells([*plan.cells, *cells]).with_more_slots(slots)
    plan.save(run.plan)
    records = [plan.new_evaluation(slot, id, run.id) for id, slot in slots.items()]
    for record in records:
        results.save(record, durable=False)  # `resume` can make it again from the plan.
    return records


async def _cells(
    run: RunFolder,
    trim_plan: TrimPlan,
    plan: Plan,
    trials: Sequence[PlannedTrial],
    store: Store,
    project_root: Path,
) -> list[EvaluationSpec]:
    """Makes each trial's tree. For a confirmation it also keeps the edit that is under test."""
    layout = agent_named(plan.cells[0].test_suite.execution.get("agent")).layout
    scope = Scope(layout, trim_plan.project_folder, trim_plan.setup_paths)
    leaving_out = LeavingOut(store, await read_tree(store, trim_plan.snapshot, scope))
    known = {piece.id: piece for piece in leaving_out.pieces}
    changes = {
        ids: await leaving_out.change([known[id] for id in ids])
        for ids in dict.fromkeys(one.trim.left_out for one in trials)
    }
    whole = {cell.suite: cell for cell in plan.cells if not cell.trim}
    trees: dict[tuple[str, str, tuple[str, ...]], str] = {}
    cells = []
    for one in trials:
        cell, change = whole[one.suite], changes[one.trim.left_out]
        assert cell.provenance
        tree, folder = cell.provenance.workspace_tree, cell.provenance.project_folder
        if (key := (tree, folder, one.trim.left_out)) not in trees:
            files = placed(change.files, scope, Scope(scope.layout, folder))
            trees[key] = await edit_tree(store, tree, files) if files else tree
        origin = cell.provenance.with_setup(trees[key], change.pieces)
        cells.append(cell.in_trim(one.variant, one.trim, origin.with_blinding(trim_plan.blinding)))

    if tested := next((one.trim for one in trials if one.variant == TRIMMED), None):
        trimmed = await edit_tree(store, trim_plan.snapshot, changes[tested.left_out].files)
        trim_plan.with_trimmed(tested.stage, trimmed).save(run.trim)
        patch = await store.diff(trim_plan.snapshot, trimmed)
        keep_patch(run, patch, read_dotenv(project_root), os.environ)
    return cells


def at_most_to_come(trim: Trim, cells: Sequence[EvaluationSpec]) -> list[EvaluationSpec]:
    """Returns stand-ins for the evaluations of all the stages that may still be added."""
    design, past = trim.design, len(trim.stages)
    confirming = design.confirming_rounds * (design.confirmations - len(trim.confirmations))
    if trim.confirmed:
        confirming = 0
    rounds = {
        SCREENING: sum(design.screening_rounds[past:]),
        WORKING_TREE: confirming,
        TRIMMED: confirming,
    }
    return [
        cell.model_copy(update={"variant": variant})
        for cell in cells
        if not cell.trim
        for variant, count in rounds.items()
        for _ in range(count)
    ]


def stage_sentence(stage: Sequence[Evaluation]) -> str:
    """Tells whoever follows the run what a new stage is for."""
    if removed := next((e.trim.left_out for e in stage if e.trim and e.variant == TRIMMED), None):
        pieces = f"{len(removed)} pieces" if len(removed) > 1 else "one piece"
        return f"Confirming, in {len(stage)} evaluations, that the set-up can do without {pieces}."
    return f"Screening goes on, with {len(stage)} more evaluations."
