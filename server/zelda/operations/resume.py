"""Take a run up again: only what is missing, from its own snapshot."""

from dataclasses import dataclass

from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.operations.cluster import survey_cluster
from zelda.operations.dialogue import Dialogue
from zelda.operations.ground import Ground, survey
from zelda.operations.launch import begin
from zelda.operations.outlook import Outlook
from zelda.operations.questions import OFF_THE_CLUSTER
from zelda.process import Executor
from zelda.records.evaluation import Evaluation, SuiteSummary
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.runs.control import taking
from zelda.runs.estimate import estimate
from zelda.runs.ids import find_id
from zelda.runs.plan import Plan, add_batch, enlist
from zelda.runs.status import read_run
from zelda.setup.files import Scope
from zelda.setup.mcp import McpServer, chosen_servers
from zelda.workspace.places import open_store
from zelda.workspace.trees import read_tree


@dataclass(frozen=True)
class ResumeRequest:
    run: str
    trials: int = 0
    """How many to add, for each suite and variant."""
    jobs: int | None = None
    budget_usd: float | None = None
    scheduler: str | None = None
    """Without one it goes on here, wherever it began."""


async def resume(
    project: Project, request: ResumeRequest, dialogue: Dialogue, execute: Executor
) -> RunFolder:
    results = Results(project.results_dir)
    run = results.run(find_id(results, request.run, "run"))
    with taking(run):
        plan, again = _what_is_left(results, run)
        if request.trials and not plan.cells:
            raise ZeldaError(
                Code.INVALID_ARGUMENT,
                f"{run.id} only groups evaluations, so it has no plan to add trials to",
                "Add them to the run that made those evaluations.",
            )
        coming = again + plan.cells * request.trials
        if not coming:
            dialogue.inform(
                f"{run.id} has nothing left that can be done."
                + " `--trials N` adds trials." * bool(plan.cells)
            )
            return run
        distinct = list({(e.suite, e.variant): e for e in coming}.values())
        ground = await _ground(project, plan, distinct, request.scheduler, dialogue, execute)
        same_place = request.scheduler == plan.scheduler
        plan = plan.with_(
            runtime=ground.runtime,
            scheduler=request.scheduler,
            jobs=request.jobs or (plan.jobs if same_place else ground.jobs),
            budget_usd=plan.budget_usd if request.budget_usd is None else request.budget_usd,
        )
        expected = None if plan.script else estimate(results, (e.suite for e in coming), plan.jobs)
        outlook = Outlook(plan, coming, expected, ground.key_source)
        outlook.tell(dialogue)
        await ground.ask(project, await _servers(project, distinct, execute), dialogue)
        if request.trials:
            await outlook.require_approval(dialogue)

        run.worker_pid.unlink(missing_ok=True)
        run.cancel_request.unlink(missing_ok=True)
        for evaluation in again:
            results.path(evaluation.id).mkdir(exist_ok=True)
            enlist(results, run, evaluation)
        run.add_tasks(add_batch(results, run, plan, [request.trials] * len(plan.cells)))
        return await begin(run, project)


async def _ground(
    project: Project,
    plan: Plan,
    evaluations: list[Evaluation],
    scheduler: str | None,
    dialogue: Dialogue,
    execute: Executor,
) -> Ground:
    suites, scripted = [evaluation.as_it_ran() for evaluation in evaluations], bool(plan.script)
    if scheduler:
        if any(e.requested_backend != e.execution_backend for e in evaluations):
            raise ZeldaError(
                Code.INVALID_ARGUMENT,
                "This run fell back to the local backend, which a cluster's workers never do",
                "Resume it without a scheduler, or start a new run on the cluster.",
            )
        return await survey_cluster(scheduler, suites, dialogue, scripted=scripted)
    if plan.scheduler:
        dialogue.inform(f"This run was on the cluster at {plan.scheduler}, and goes on here.")
    ground = await survey(project, suites, dialogue, execute, scripted=scripted)
    if plan.scheduler and "local" in ground.backends:
        ground.questions.append(OFF_THE_CLUSTER)
    return ground


def _what_is_left(results: Results, run: RunFolder) -> tuple[Plan, list[Evaluation]]:
    evaluations = read_run(results, run.id).evaluations
    left = [evaluation for evaluation in evaluations if evaluation.status != "done"]
    plan = Plan.load(run.plan) if run.plan.exists() else _borrowed_plan(results, left)
    plan = plan.with_(cells=[_as_graded_now(cell, evaluations) for cell in plan.cells])
    again = []
    for evaluation in left:
        if not evaluation.provenance and (slot := plan.slots.get(evaluation.id)):
            again.append(plan.record(slot).with_(id=evaluation.id))  # Deleted, or damaged.
        # One that is still unfinished is in another run's hands.
        elif evaluation.provenance and (evaluation.run_id == run.id or not evaluation.unfinished):
            again += [evaluation] * (evaluation.scripted == bool(plan.script))
    return plan, again


def _as_graded_now(cell: Evaluation, evaluations: list[Evaluation]) -> Evaluation:
    """After a `rescore` of a suite's trials, new ones must be graded as those now are."""
    origins = [e.provenance for e in evaluations if e.suite == cell.suite and e.provenance]
    if not (cell.provenance and origins) or any(o.suite != origins[0].suite for o in origins):
        return cell
    suite = origins[0].suite
    return cell.with_(
        test_suite=SuiteSummary.of(suite), provenance=cell.provenance.with_(suite=suite)
    )


def _borrowed_plan(results: Results, evaluations: list[Evaluation]) -> Plan:
    """For a run.yaml that a person wrote."""
    plans = (results.run(e.run_id).plan for e in evaluations if e.run_id)
    theirs = next((Plan.load(file) for file in plans if file.exists()), Plan())
    return Plan(script=theirs.script, scheduler=theirs.scheduler, jobs=theirs.jobs)


async def _servers(
    project: Project, evaluations: list[Evaluation], execute: Executor
) -> list[McpServer]:
    store = open_store(project.root, execute)
    servers: dict[str, McpServer] = {}
    origins = {e.provenance.workspace_tree: e.provenance for e in evaluations if e.provenance}
    for tree, origin in origins.items():
        if any("mcp.json#" in piece for piece in origin.pieces):
            setup = (await read_tree(store, tree, Scope(origin.project_folder))).setup
            names = origin.resolved_suite().execution.mcp_servers
            servers |= {server.name: server for server in chosen_servers(setup, names)}
    return list(servers.values())
