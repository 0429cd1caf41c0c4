"""Launches a run: checks that it can work, takes the snapshot, plans, and starts the worker."""

import asyncio
import os
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from zelda.agents.credentials import read_dotenv
from zelda.agents.scripted.script import load_script
from zelda.commands.authoring.new import NO_PROMPT
from zelda.commands.dialogue import Dialogue
from zelda.commands.preflight.choices import chosen_baseline, fetch_versions, for_another_agent
from zelda.commands.preflight.cluster import run_cluster_preflight
from zelda.commands.preflight.estimate import RunEstimate
from zelda.commands.preflight.machine import Preflight, run_preflight
from zelda.commands.preflight.suites import choose_suites
from zelda.config.models import Backend, Execution
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.experiment.agents import lay_out_by_agent, require_one_agent, with_another_agent
from zelda.experiment.choices import choice_named, with_choices
from zelda.experiment.gates import Gates
from zelda.experiment.sample_size import can_reach_a_verdict, trials_for_a_large_effect
from zelda.experiment.sides import Side
from zelda.experiment.trim.candidates import TrimScope, plan_trim
from zelda.experiment.trim.conclusion import Trim
from zelda.git import Store
from zelda.process import Executor
from zelda.records.evaluation import EvaluationSpec
from zelda.records.procedure import EXPECT, Margins, Procedure
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.records.trim_plan import TrimPlan
from zelda.records.variant import variant_named
from zelda.runs.control import lock_run, start_worker
from zelda.runs.edit import keep_edit
from zelda.runs.estimate import estimate
from zelda.runs.plan import Plan, add_batch, write_run_file
from zelda.runs.sign_ins import working_agents
from zelda.runs.trim import add_stage, at_most_to_come
from zelda.runs.warm_worker import WarmWorker
from zelda.setup.faults import servers_left_out, setup_faults
from zelda.setup.layout import Outsider
from zelda.workspace.places import note_results_folder, throwaway_store, using_store
from zelda.workspace.project_snapshot import ProjectSnapshot, snapshot_project


@dataclass(frozen=True)
class RunRequest:
    suites: Sequence[str] = ()
    cwd: Path | None = None
    """Paths among `suites` start from here."""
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
    model: str | None = None
    effort: str | None = None
    ablate: Sequence[str] | None = None
    """These pieces are left out in turn. When it is empty, all of them are."""
    trim: TrimScope | None = None
    """With this the run is a trim, and `trials` is the size of its confirmations."""
    scheduler: str | None = None
    gates: Gates = field(default_factory=Gates)
    if_changed: bool = False
    """The set-ups are compared first, so finding them identical needs no key and no engine."""


# Python 3.11 makes a repr of whatever `asyncio.run` returns, which for 500 pieces takes most of a
# minute.
@dataclass(frozen=True, repr=False)
class Proposal:
    """Describes a run that has passed every check, but has not been stored or started."""

    estimate: RunEstimate
    trials: list[int]
    """There is a number for each of the plan's cells."""
    preflight: Preflight
    outsiders: list[Outsider]


async def launch(
    project: Project,
    request: RunRequest,
    dialogue: Dialogue,
    execute: Executor,
    warm_worker: WarmWorker | None = None,
) -> RunFolder:
    with using_store(project.root, execute) as store:
        proposal = await propose(project, request, dialogue, execute)
        proposal.estimate.tell(dialogue)
        await proposal.preflight.ask(project, proposal.outsiders, dialogue)
        if request.against or request.ablate is not None or request.trim:
            await proposal.estimate.require_approval(dialogue)
        else:
            await proposal.estimate.quote(dialogue)
        if not request.scheduler:  # A cluster's workers download their own.
            await fetch_versions(proposal.estimate.plan.cells, dialogue, execute)
        results = Results(project.results_dir)
        with lock_run(run := results.new_run()):
            note_results_folder(project.root, results.folder)
            cells = proposal.estimate.plan.cells
            await keep_edit(run, cells, store, read_dotenv(project.root), os.environ)
            ids = add_batch(results, run, proposal.estimate.plan, proposal.trials)
            if trim := proposal.estimate.trim:
                trim.save(run.trim)
                ids = [one.id for one in await add_stage(run, [], store, project.root)]
            write_run_file(run, ids, phase=request.phase, summary=request.summary)
            return await begin(run, project, warm_worker)


async def dry_run(
    project: Project, request: RunRequest, dialogue: Dialogue, execute: Executor
) -> Proposal:
    """Plans a run, and keeps nothing of its snapshot."""
    with throwaway_store(project.root, execute) as store:
        return await propose(project, request, dialogue, execute, store)


async def propose(
    project: Project,
    request: RunRequest,
    dialogue: Dialogue,
    execute: Executor,
    store: Store | None = None,
) -> Proposal:
    suites = choose_suites(
        project, request.suites, request.cwd, request.backend, dialogue, request.tags
    )
    suites = [with_choices(s, {"model": request.model, "effort": request.effort}) for s in suites]
    _require_known_expectations(request.gates, suites)
    script = load_script(request.script) if request.script else None
    scripted = script is not None
    # The endpoint that is asked about must be the one that the worker finds in the snapshot.
    every = [*suites, *for_another_agent(request.against, suites)]
    agents = working_agents(every)
    snapshot = await snapshot_project(project, agents[0].layout, execute, store)
    variables: dict[str, str] = {}
    for agent in agents:
        variables |= agent.variables_of((await snapshot.read_by(agent.layout)).setup)
    variants: list[Side] = []
    trim = None
    if request.if_changed:
        variants, trim = await _sides(snapshot, suites, request, dialogue)
    if request.scheduler:
        preflight = await run_cluster_preflight(
            request.scheduler, every, dialogue, scripted=scripted, variables=variables
        )
    else:
        preflight = await run_preflight(
            project,
            every,
            dialogue,
            execute,
            scripted=scripted,
            needs_key=not request.dry_run,
            variables=variables,
        )

    if not variants:
        variants, trim = await _sides(snapshot, suites, request, dialogue)
    each, procedure = _design(suites, len(variants) - 1, request, dialogue)
    cells = [
        EvaluationSpec.of(
            side.origins[number], backend, side.variant, scripted=scripted, procedure=procedure
        )
        for number, backend in enumerate(preflight.backends[: len(suites)])
        for side in variants
    ]
    trials = [count for count in each for _ in variants]
    outsiders = {
        repr(outsider): outsider
        for suite in suites
        for variant in variants
        for outsider in variant.setup_of(suite).outsiders(suite.execution.mcp_servers)
    }
    for warning in [*_warnings_of_ungraded_criteria(suites), *_warnings_of_placeholders(suites)]:
        dialogue.warn(warning)

    plan = Plan(
        script=script,
        runtime=preflight.runtime,
        scheduler=request.scheduler,
        jobs=request.jobs or preflight.jobs,
        budget_usd=request.budget_usd,
        default_model=agents[0].choices(Execution(), snapshot.setup)["model"],
        cells=cells,
        seed=random.getrandbits(32) if len(variants) > 1 or trim else None,
        gates=request.gates,
    )
    planned = [cell for cell, count in zip(cells, trials, strict=True) for _ in range(count)]
    if trim:  # Its cells have no trials of their own: each stage derives its trials from them.
        trials, planned = [0] * len(cells), at_most_to_come(Trim(trim.design, []), cells)
    results = Results(project.results_dir)
    expected = await asyncio.to_thread(estimate, results, plan, planned)
    run_estimate = RunEstimate(plan, planned, expected, preflight.key_source, trim)
    return Proposal(run_estimate, trials, preflight, list(outsiders.values()))


async def _sides(
    snapshot: ProjectSnapshot,
    suites: Sequence[ResolvedSuite],
    request: RunRequest,
    dialogue: Dialogue,
) -> tuple[list[Side], TrimPlan | None]:
    """Lays out the variants, and a trim's plan. It refuses a comparison of equal ones."""
    other_setup = None if choice_named(request.against) else request.against
    others = for_another_agent(request.against, suites)
    with snapshot.history(dialogue.inform) as history:
        sides = await lay_out_by_agent(snapshot, history, suites, other_setup, request.ablate)
        each = sides.each
        if others:
            baseline = variant_named(request.against or "")
            each = await with_another_agent(baseline, snapshot, history, each[0], others)
        if scope := request.trim:
            require_one_agent(suites)
        trim = await plan_trim(snapshot, history, suites, scope, request.trials) if scope else None
    read = [await snapshot.read_by(one.layout) for one in working_agents([*suites, *others])]
    listing = [suite for suite in suites if suite.execution.mcp_servers is not None]
    for warning in [
        *snapshot.warnings,
        *history.warnings,
        *(said for one in read for said in setup_faults(one.setup)),
        *(said for suite in listing[:1] for said in servers_left_out(snapshot.setup, suite.name)),
        *sides.notes,
    ]:
        dialogue.warn(warning)
    each = [*each, *chosen_baseline(request.against, each[0], suites, dialogue)]
    if len(each) == 1 and (request.against or request.ablate is not None):
        raise _nothing_to_compare(request.against)
    return each, trim


def _require_known_expectations(gates: Gates, suites: Sequence[ResolvedSuite]) -> None:
    """A mistyped gate could never pass, and that must be known before the run is paid for."""
    known = sorted({EXPECT + one.name for suite in suites for one in suite.expectations})
    for name in gates.fail_on:
        if name.startswith(EXPECT) and name not in known:
            raise ZeldaError(
                Code.INVALID_ARGUMENT,
                f"--fail-on names {name}, and these suites have no such expectation",
                f"They have {', '.join(known)}." if known else "Add it under `expect`.",
            )


def _nothing_to_compare(against: str | None) -> ZeldaError:
    if not against:
        return ZeldaError(
            Code.SETUPS_IDENTICAL,
            "Leaving that out changes no workspace, so there is nothing to compare",
            "Choose another piece, or list its file in setupPaths if it only instructs the agent.",
        )
    same = f"The set-up is the same at {against}"
    if against == "none":
        same = "The project has no set-up"
    return ZeldaError(
        Code.SETUPS_IDENTICAL,
        f"{same}, so there is nothing to compare",
        "Edit the instructions or a skill first. For an edit that is committed, name the "
        "commit before it, such as HEAD~1.",
    )


def _design(
    suites: Sequence[ResolvedSuite], comparisons: int, request: RunRequest, dialogue: Dialogue
) -> tuple[list[int], Procedure]:
    """Returns each suite's trials, and the procedure that will compare them.

    By default, a comparison is planned large enough to find a large effect, and may stop early.
    """
    margins = Margins.set_by(suites[0].margins)
    if not comparisons:
        trials = [request.trials or suite.execution.trials for suite in suites]
        return trials, Procedure(margins=margins)
    enough = trials_for_a_large_effect(len(suites), comparisons)
    told = [
        s.execution.trials if "trials" in s.execution.model_fields_set else None for s in suites
    ]
    trials = [request.trials or own or enough for own in told]
    if not (request.trials or any(told)):
        return trials, Procedure.group_sequential(enough, margins)
    if not can_reach_a_verdict(trials, comparisons):
        dialogue.warn(
            "These trials are too few: they could not reach a verdict even with a perfect split. "
            f"{enough} trials of each suite would find a large effect."
        )
    return trials, Procedure(margins=margins)


async def begin(
    run: RunFolder, project: Project, warm_worker: WarmWorker | None = None
) -> RunFolder:
    try:
        await start_worker(run, project.root, warm_worker)
    except BaseException as error:
        if not isinstance(error, Exception):  # Ctrl-C must not leave a run that nobody follows.
            run.cancel_request.touch()
        raise
    return run


def _warnings_of_ungraded_criteria(suites: Sequence[ResolvedSuite]) -> list[str]:
    names = [s.name for s in suites if "requirementFulfillment" not in s.metrics.enabled()]
    which = ", ".join(names) if len(names) <= 5 else f"{len(names)} suites"
    said = f"The criteria of {which} will go ungraded: metrics.requirementFulfillment is off."
    return [said] if names else []


def _warnings_of_placeholders(suites: Sequence[ResolvedSuite]) -> list[str]:
    blank = [suite.name for suite in suites if suite.prompt.strip() == NO_PROMPT]
    return [f"The prompt of {name} is still the placeholder." for name in blank]
