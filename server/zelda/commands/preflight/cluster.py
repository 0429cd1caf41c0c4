"""Checks what must hold on a cluster before a run starts there: this Zelda, a runtime and a key."""

import os
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from zelda import __version__
from zelda.commands.dialogue import Dialogue, Question
from zelda.commands.preflight.devcontainer import unseen
from zelda.commands.preflight.machine import (
    SCRIPTED,
    Preflight,
    container_warnings,
    require_agents,
    shares_network,
    sources,
    unset_variables,
)
from zelda.commands.preflight.questions import about_endpoints
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError, explain
from zelda.git import git_version
from zelda.process import execute
from zelda.report.text import counted
from zelda.runs.cluster import connect, on_worker, version_mismatch_error, workers_runtime
from zelda.runs.sign_ins import sign_ins
from zelda.sandbox.detection import Runtime
from zelda.sandbox.devcontainer.cli import find_cli, missing_cli
from zelda.sandbox.placement import choose_backend
from zelda.workspace.places import cache_folder

if TYPE_CHECKING:
    from distributed import Client

# It is asked for through the standard library, so that a machine with any Zelda or none can answer.
_VERSION = (pkgutil.resolve_name, "zelda:__version__")
_DASK = "distributed:__version__"
_IN_THE_CLEAR = (
    "The scheduler takes work from anyone who reaches it, an agent in a container included. "
    "Give it TLS, and use a tls:// address."
)


@dataclass
class WorkerReport:
    """Holds a worker's answer. It passes through the scheduler, so it names keys and holds none."""

    problem: ZeldaError | None = None
    key_source: str = ""
    warnings: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


async def run_cluster_preflight(
    address: str,
    suites: Sequence[ResolvedSuite],
    dialogue: Dialogue,
    *,
    scripted: bool,
    variables: dict[str, str],
) -> Preflight:
    async with connect(address) as client:
        assert client.scheduler
        workers = (await client.scheduler.identity(n_workers=-1))["workers"]
        if not workers:
            raise ZeldaError(
                Code.CLUSTER_EMPTY,
                f"The scheduler at {address} has no workers",
                f"Start one with `dask worker {address}`.",
            )
        names = {at: str(worker["name"]) for at, worker in workers.items()}
        await _require_this_zelda(client, names)
        ours = pkgutil.resolve_name(_DASK)
        theirs = await client.run_on_scheduler(pkgutil.resolve_name, _DASK)
        if ours != theirs:
            dialogue.warn(
                f"The scheduler has Dask {theirs}, and you have {ours}. Dask wants one version."
            )
        asked = [suite.as_json() for suite in suites], scripted, variables
        answers: dict[str, WorkerReport] = await client.run(
            inspect_worker, *asked, workers=list(names)
        )
    for at, answer in answers.items():
        if answer.problem:
            raise on_worker(names[at], answer.problem)

    contained = [suite for suite in suites if suite.execution.backend == "container"]
    warnings = [_IN_THE_CLEAR] if contained and not address.startswith(("tls://", "wss://")) else []
    for warning in dict.fromkeys(warnings + [w for one in answers.values() for w in one.warnings]):
        dialogue.warn(warning)
    questions = [unseen(suite) for suite in contained if suite.execution.devcontainer]
    questions += [question for answer in answers.values() for question in answer.questions]
    slots = sum(worker["nthreads"] for worker in workers.values())
    keys = " or ".join(sorted({answer.key_source for answer in answers.values()}))
    return Preflight(
        Runtime(None),
        [suite.execution.backend for suite in suites],
        list(dict.fromkeys(questions)),
        f"The cluster has {counted(len(workers), 'worker')} with {counted(slots, 'slot')}. "
        + (SCRIPTED if scripted else f"Using {keys} of each worker."),
        slots,
    )


async def _require_this_zelda(client: "Client", names: dict[str, str]) -> None:
    try:
        await client.run_on_scheduler(*_VERSION)  # It only unpickles tasks, which any Zelda can.
    except ImportError:
        raise version_mismatch_error("The scheduler", None) from None
    versions = await client.run(*_VERSION, workers=list(names), on_error="return")
    for at, version in versions.items():
        if isinstance(version, OSError):
            raise ZeldaError(
                Code.WORKER_LOST,
                f"The scheduler cannot reach the worker {names[at]}: {version}",
                "Open that port to the scheduler. If the worker has just left, try again.",
            )
        if version != __version__:
            theirs = version if isinstance(version, str) else None
            raise version_mismatch_error(f"The worker {names[at]}", theirs)


async def inspect_worker(
    resolved: list[dict[str, Any]], scripted: bool, variables: dict[str, str]
) -> WorkerReport:
    """Runs on a worker."""
    suites = [ResolvedSuite.model_validate(suite) for suite in resolved]
    try:
        await git_version(execute)
        runtime = await workers_runtime(suites, execute)
        for execution in (suite.execution for suite in suites):
            backend = choose_backend(execution, cache_folder(), runtime)
            if backend == "container" and execution.devcontainer and not find_cli():
                raise missing_cli()
        require_agents(suites)
        found = {} if scripted else sign_ins(suites, os.environ, {}, variables)
        for credentials in found.values():
            if credentials.agent.key_command:
                credentials.agent.key_command.require_folder()
    except Exception as error:
        return WorkerReport(explain(error))
    fitness = WorkerReport()
    for name in unset_variables(suites, {}):
        fitness.warnings.append(f"execution.env lists {name}, which a worker does not have.")
    if shares_network(runtime, suites, found):
        fitness.warnings.append(
            "The model is on a worker's loopback, so containers share its network."
        )
    fitness.key_source = sources(found)
    for agent, credentials in found.items():
        fitness.questions += about_endpoints(credentials, agent)
    if found and runtime.name:
        fitness.warnings += [f"On a worker: {said}" for said in container_warnings(suites, found)]
    return fitness
