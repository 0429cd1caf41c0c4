"""Launch a run: find every reason not to, take the snapshot, plan, and start the worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zelda.agent.script import load_script
from zelda.analysis.planning import can_reach_a_verdict, trials_for_a_large_effect
from zelda.config.models import Backend
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.operations.choice import choose_suites
from zelda.operations.cluster import survey_cluster
from zelda.operations.dialogue import Dialogue
from zelda.operations.ground import Ground, survey
from zelda.operations.new import NO_PROMPT
from zelda.operations.outlook import Outlook
from zelda.operations.start import Start, capture
from zelda.operations.variants import Variant, ablations, baseline, working_tree
from zelda.process import Executor
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.runs.control import start_worker, taking
from zelda.runs.estimate import estimate
from zelda.runs.plan import Plan, add_batch, announce, draft
from zelda.runs.spare import Spare
from zelda.setup.faults import setup_faults
from zelda.setup.mcp import McpServer, chosen_servers
from zelda.workspace.history import History


@dataclass(frozen=True)
class RunRequest:
    suites: Sequence[str] = ()
    cwd: Path | None = None
    """Where paths among `suites` start from."""
    backend: Backend | None = None
    script: Path | None = None
    tags: Sequence[str] = ()
    trials: int | None = None
    jobs: int | None = None
    budget_usd: float | None = None
    phase: str | None = None
    summary: str | None = None
    dry_run: bool = False
    against: str | None = None
    ablate: Sequence[str] | None = None
    """The pieces to leave out in turn; all of them when it is empty."""
    scheduler: str | None = None


@dataclass(frozen=True)
class Proposal:
    """A run that nothing stands against, and that has not been made."""

    outlook: Outlook
    trials: list[int]
    """For each of the plan's cells."""
    ground: Ground
    servers: list[McpServer]


async def launch(
    project: Project,
    request: RunRequest,
    dialogue: Dialogue,
    execute: Executor,
    spare: Spare | None = None,
) -> RunFolder:
    proposal = await propose(project, request, dialogue, execute)
    proposal.outlook.tell(dialogue)
    await proposal.ground.ask(project, proposal.servers, dialogue)
    if request.against or request.ablate is not None:
        await proposal.outlook.require_approval(dialogue)
    results = Results(project.results_dir)
    with taking(run := results.new_run()):
        ids = add_batch(results, run, proposal.outlook.plan, proposal.trials)
        announce(run, ids, phase=request.phase, summary=request.summary)
        return await begin(run, project, spare)


async def propose(
    project: Project, request: RunRequest, dialogue: Dialogue, execute: Executor
) -> Proposal:
    suites = choose_suites(
        project, request.suites, request.cwd, request.backend, dialogue, request.tags
    )
    script = load_script(request.script) if request.script else None
    scripted = script is not None
    if request.scheduler:
        ground = await survey_cluster(request.scheduler, suites, dialogue, scripted=scripted)
    else:
        ground = await survey(
            project, suites, dialogue, execute, scripted=scripted, needs_key=not request.dry_run
        )

    start = await capture(project, execute)
    with start.history(dialogue.inform) as history:
        variants = await _variants(start, history, request)
        cells = [
            draft(
                await start.provenance(suite, history, variant.tree),
                backend,
                variant.name,
                scripted=scripted,
            )
            for suite, backend in zip(suites, ground.backends, strict=True)
            for variant in variants
        ]
    if request.against:
        _require_a_difference(cells, request.against)
    each = _trials(suites, len(variants) - 1, request, dialogue)
    trials = [count for count in each for _ in variants]
    servers = {
        (server.name, str(server.config)): server
        for suite in suites
        for variant in variants
        for server in chosen_servers(variant.tree.setup, suite.execution.mcp_servers)
    }
    doubts = [*setup_faults(start.setup), *_unjudged(suites), *_unwritten(suites)]
    for warning in [*start.warnings, *history.warnings, *doubts]:
        dialogue.warn(warning)

    plan = Plan(
        script=script,
        runtime=ground.runtime,
        scheduler=request.scheduler,
        jobs=request.jobs or ground.jobs,
        budget_usd=request.budget_usd,
        cells=cells,
    )
    coming = [cell for cell, count in zip(cells, trials, strict=True) for _ in range(count)]
    results = Results(project.results_dir)
    expected = None if scripted else estimate(results, (e.suite for e in coming), plan.jobs)
    outlook = Outlook(plan, coming, expected, ground.key_source)
    return Proposal(outlook, trials, ground, list(servers.values()))


async def _variants(start: Start, history: History, request: RunRequest) -> list[Variant]:
    if request.against:
        return [working_tree(start), await baseline(start, history, request.against)]
    others = [] if request.ablate is None else await ablations(start, request.ablate)
    return [working_tree(start), *others]


def _require_a_difference(cells: Sequence[Evaluation], against: str) -> None:
    trees = [cell.provenance.workspace_tree for cell in cells if cell.provenance]
    if trees[::2] == trees[1::2]:
        same = (
            "The project has no set-up"
            if against == "none"
            else f"The set-up is the same at {against}"
        )
        raise ZeldaError(
            Code.SETUPS_IDENTICAL,
            f"{same}, so there is nothing to compare",
            "Edit CLAUDE.md, a rule or a skill first. For an edit that is committed, name the "
            "commit before it, such as HEAD~1.",
        )


def _trials(
    suites: Sequence[ResolvedSuite], comparisons: int, request: RunRequest, dialogue: Dialogue
) -> list[int]:
    """For each suite. A comparison gets enough to find a large effect, unless told otherwise."""
    if not comparisons:
        return [request.trials or suite.execution.trials for suite in suites]
    enough = trials_for_a_large_effect(len(suites), comparisons)
    told = [
        s.execution.trials if "trials" in s.execution.model_fields_set else None for s in suites
    ]
    trials = [request.trials or own or enough for own in told]
    if not can_reach_a_verdict(trials, comparisons):
        dialogue.warn(
            "These trials are too few: they could not reach a verdict even with a perfect split. "
            f"{enough} trials of each suite would find a large effect."
        )
    return trials


async def begin(run: RunFolder, project: Project, spare: Spare | None = None) -> RunFolder:
    try:
        await start_worker(run, project.root, spare)
    except BaseException as error:
        if not isinstance(error, Exception):  # Ctrl-C must not leave a run that nobody follows.
            run.cancel_request.touch()
        raise
    return run


def _unjudged(suites: Sequence[ResolvedSuite]) -> list[str]:
    names = [s.name for s in suites if "requirementFulfillment" not in s.metrics.enabled()]
    which = ", ".join(names) if len(names) <= 5 else f"{len(names)} suites"
    said = f"The criteria of {which} will go ungraded: metrics.requirementFulfillment is off."
    return [said] if names else []


def _unwritten(suites: Sequence[ResolvedSuite]) -> list[str]:
    blank = [suite.name for suite in suites if suite.prompt.strip() == NO_PROMPT]
    return [f"The prompt of {name} is still the placeholder." for name in blank]
