"""Takes a run up again, and does only what is missing, from the run's own snapshot."""

import asyncio
from dataclasses import dataclass, field

from zelda.agents.registry import agent_named
from zelda.commands.dialogue import Dialogue
from zelda.commands.preflight.cluster import run_cluster_preflight
from zelda.commands.preflight.estimate import RunEstimate
from zelda.commands.preflight.machine import Preflight, run_preflight
from zelda.commands.preflight.questions import OFF_THE_CLUSTER
from zelda.commands.run import begin
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.experiment.gates import Gates
from zelda.process import Executor
from zelda.records.evaluation import Evaluation, EvaluationSpec
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.runs.control import lock_run
from zelda.runs.estimate import estimate
from zelda.runs.ids import find_id
from zelda.runs.plan import Plan, add_batch
from zelda.runs.project_variables import project_variables
from zelda.runs.rescue import RescueFolder, take_back
from zelda.runs.status import read_run
from zelda.runs.trim import at_most_to_come
from zelda.setup.files import Scope
from zelda.setup.layout import Outsider
from zelda.workspace.places import open_store
from zelda.workspace.trees import read_tree


@dataclass(frozen=True)
class ResumeRequest:
    run: str
    trials: int = 0
    """This many trials are added for each suite and variant."""
    jobs: int | None = None
    budget_usd: float | None = None
    scheduler: str | None = None
    """Without one the run goes on here, wherever it began."""
    gates: Gates = field(default_factory=Gates)


async def resume(
    project: Project, request: ResumeRequest, dialogue: Dialogue, execute: Executor
) -> RunFolder:
    results = Results(project.results_dir)
    run = results.run(find_id(results, request.run, "run"))
    with lock_run(run):
        current = read_run(results, run.id)
        plan, again = _what_is_left(results, run, current.evaluations)
        if request.trials and not plan.cells:
            raise ZeldaError(
                Code.INVALID_ARGUMENT,
                f"{run.id} only groups evaluations, so it has no plan to add trials to",
                "Add them to the run that made those evaluations.",
            )
        coming = [*again, *plan.cells * request.trials]
        state = current if run.trim.exists() else None
        if state and request.trials:
            raise ZeldaError(
                Code.INVALID_ARGUMENT,
                f"{run.id} is a trim, whose size was fixed before it began",
                "Leave out --trials. For narrower bounds, start `zelda trim --trials N`.",
            )
        if state and state.trim and state.trim_is_open:
            coming += at_most_to_come(state.trim, plan.cells)
        if not coming:
            hint = " `--trials N` adds trials." if plan.cells and not state else ""
            dialogue.inform(f"{run.id} has nothing left that can be done.{hint}")
            return run
        distinct = list({(e.suite, e.variant): e for e in coming}.values())
        store = open_store(project.root, execute)
        variables = await project_variables(store, (e.provenance for e in coming))
        preflight = await _preflight(
            project, plan, distinct, request.scheduler, variables, dialogue, execute
        )
        same_place = request.scheduler == plan.scheduler
        plan = plan.resumed(
            runtime=preflight.runtime,
            scheduler=request.scheduler,
            jobs=request.jobs or (plan.jobs if same_place else preflight.jobs),
            budget_usd=plan.budget_usd if request.budget_usd is None else request.budget_usd,
        )
        if request.gates != Gates():
            plan = plan.with_gates(request.gates)
        expected = await asyncio.to_thread(estimate, results, plan, coming)
        trim = state.trim_plan if state else None
        run_estimate = RunEstimate(plan, coming, expected, preflight.key_source, trim)
        run_estimate.tell(dialogue)
        await preflight.ask(project, await _outsiders(project, distinct, execute), dialogue)
        if request.trials:
            await run_estimate.require_approval(dialogue)
        else:
            await run_estimate.quote(dialogue)

        for evaluation in again:
            take_back(results, evaluation)
        if rescue := RescueFolder.of(run):
            rescue.remove()
        run.worker_pid.unlink(missing_ok=True)
        run.cancel_request.unlink(missing_ok=True)
        for evaluation in again:
            results.path(evaluation.id).mkdir(exist_ok=True)
            results.save(evaluation.queued_in(run.id))
        run.add_tasks(add_batch(results, run, plan, [request.trials] * len(plan.cells)))
        return await begin(run, project)


async def _preflight(
    project: Project,
    plan: Plan,
    evaluations: list[EvaluationSpec],
    scheduler: str | None,
    variables: dict[str, str],
    dialogue: Dialogue,
    execute: Executor,
) -> Preflight:
    suites, scripted = [evaluation.as_it_ran() for evaluation in evaluations], bool(plan.script)
    if scheduler:
        if any(e.requested_backend != e.execution_backend for e in evaluations):
            raise ZeldaError(
                Code.INVALID_ARGUMENT,
                "This run fell back to the local backend, which a cluster's workers never do",
                "Resume it without a scheduler, or start a new run on the cluster.",
            )
        return await run_cluster_preflight(
            scheduler, suites, dialogue, scripted=scripted, variables=variables
        )
    if plan.scheduler:
        dialogue.inform(f"This run was on the cluster at {plan.scheduler}, and goes on here.")
    preflight = await run_preflight(
        project, suites, dialogue, execute, scripted=scripted, variables=variables
    )
    if plan.scheduler and "local" in preflight.backends:
        preflight.questions.append(OFF_THE_CLUSTER)
    return preflight


def _what_is_left(
    results: Results, run: RunFolder, evaluations: list[Evaluation]
) -> tuple[Plan, list[Evaluation]]:
    left = [evaluation for evaluation in evaluations if evaluation.status != "done"]
    plan = Plan.load(run.plan) if run.plan.exists() else _borrowed_plan(results, left)
    plan = plan.with_cells([_as_graded_now(cell, evaluations) for cell in plan.cells])
    again = []
    for evaluation in left:
        if not evaluation.provenance and (slot := plan.slots.get(evaluation.id)):
            again.append(plan.new_evaluation(slot, evaluation.id, run.id))  # Deleted, or damaged.
        # One that is still unfinished is in another run's hands.
        elif (
            evaluation.provenance
            and (evaluation.run_id == run.id or not evaluation.unfinished)
            and evaluation.scripted == bool(plan.script)
        ):
            again.append(evaluation)
    return plan, again


def _as_graded_now(cell: EvaluationSpec, evaluations: list[Evaluation]) -> EvaluationSpec:
    """After a `rescore` of a suite's trials, new ones must be graded as those now are."""
    origins = [e.provenance for e in evaluations if e.suite == cell.suite and e.provenance]
    if not (cell.provenance and origins) or any(o.suite != origins[0].suite for o in origins):
        return cell
    return cell.with_suite(origins[0].suite)


def _borrowed_plan(results: Results, evaluations: list[Evaluation]) -> Plan:
    """Makes a plan for a run.yaml that a person wrote, from the plan of its evaluations."""
    plans = (results.run(e.run_id).plan for e in evaluations if e.run_id)
    theirs = next((Plan.load(file) for file in plans if file.exists()), Plan())
    return Plan(script=theirs.script, scheduler=theirs.scheduler, jobs=theirs.jobs)


async def _outsiders(
    project: Project, evaluations: list[EvaluationSpec], execute: Executor
) -> list[Outsider]:
    store = open_store(project.root, execute)
    found: dict[str, Outsider] = {}
    known = [e.provenance for e in evaluations if e.provenance]
    for origin in {(one.workspace_tree, one.agent): one for one in known}.values():
        if origin.pieces:
            scope = Scope(agent_named(origin.agent).layout, origin.project_folder)
            setup = (await read_tree(store, origin.workspace_tree, scope)).setup
            names = origin.resolved_suite().execution.mcp_servers
            found |= {one.name: one for one in setup.outsiders(names)}
    return list(found.values())
