"""What must hold on a cluster before a run starts there: this Zelda, a runtime and a key."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from zelda import __version__
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError, explain
from zelda.git import git_version
from zelda.operations.devcontainer import unseen
from zelda.operations.dialogue import Dialogue, Question
from zelda.operations.ground import (
    SCRIPTED,
    Ground,
    credentials_for,
    shares_network,
    unset_variables,
)
from zelda.operations.questions import about_endpoints
from zelda.process import execute
from zelda.report.text import counted
from zelda.runs.cluster import connect, on_worker, other_version, workers_runtime
from zelda.sandbox.detection import Runtime
from zelda.sandbox.devcontainer_cli import find_cli, missing_cli
from zelda.sandbox.placement import choose_backend
from zelda.workspace.places import cache_folder

if TYPE_CHECKING:
    from distributed import Client

# Asked for through the standard library, so that a machine with any Zelda or none can answer.
_VERSION = (pkgutil.resolve_name, "zelda:__version__")
_DASK = "distributed:__version__"
_IN_THE_CLEAR = (
    "The scheduler takes work from anyone who reaches it, an agent in a container included. "
    "Give it TLS, and use a tls:// address."
)


@dataclass
class Fitness:
    """A worker's answer. It passes through the scheduler, so it names keys and holds none."""

    problem: ZeldaError | None = None
    key_source: str = ""
    warnings: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


async def survey_cluster(
    address: str, suites: Sequence[ResolvedSuite], dialogue: Dialogue, *, scripted: bool
) -> Ground:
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
        asked = [suite.as_json() for suite in suites], scripted
        answers: dict[str, Fitness] = await client.run(examine, *asked, workers=list(names))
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
    return Ground(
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
        raise other_version("The scheduler", None) from None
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
            raise other_version(f"The worker {names[at]}", theirs)


async def examine(resolved: list[dict[str, Any]], scripted: bool) -> Fitness:
    """Runs on a worker."""
    suites = [ResolvedSuite.model_validate(suite) for suite in resolved]
    try:
        await git_version(execute)
        runtime = await workers_runtime(suites, execute)
        for execution in (suite.execution for suite in suites):
            backend = choose_backend(execution, cache_folder(), runtime)
            if backend == "container" and execution.devcontainer and not find_cli():
                raise missing_cli()
        credentials = None if scripted else credentials_for(suites, {})
    except Exception as error:
        return Fitness(explain(error))
    fitness = Fitness()
    for name in unset_variables(suites, {}):
        fitness.warnings.append(f"execution.env lists {name}, which a worker does not have.")
    if shares_network(runtime, credentials):
        fitness.warnings.append(
            "The model is on a worker's loopback, so containers share its network."
        )
    if credentials:
        fitness.key_source = credentials.agent.source
        fitness.questions += about_endpoints(credentials)
    return fitness
