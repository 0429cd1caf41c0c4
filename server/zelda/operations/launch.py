"""Launch a run: find every reason not to, take the snapshot, plan, and start the worker."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zelda.agent.credentials import find_credentials, read_dotenv
from zelda.agent.script import load_script
from zelda.config.models import Backend
from zelda.config.project import Project, load_suites
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.git import git_version
from zelda.metrics.needs import needs_judge, ungraded_parts
from zelda.operations.dialogue import Dialogue, require_consent
from zelda.operations.questions import ON_THE_HOST, outside_world
from zelda.operations.start import capture
from zelda.process import Executor
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.runs.control import start_worker
from zelda.runs.plan import Plan, Planned, write_run
from zelda.sandbox.detection import NO_RUNTIME, Runtime, detect_runtime
from zelda.sandbox.placement import choose_backend
from zelda.setup.mcp import mcp_servers


@dataclass(frozen=True)
class RunRequest:
    suites: Sequence[str] = ()
    cwd: Path | None = None
    """Where paths among `suites` start from."""
    backend: Backend | None = None
    script: Path | None = None


async def launch(
    project: Project, request: RunRequest, dialogue: Dialogue, execute: Executor
) -> RunFolder:
    suites = _suites(project, request)
    plan = Plan(script=load_script(request.script) if request.script else None)
    await git_version(execute)
    backends = await _backends(project, suites, dialogue, execute)
    gateway = project.config.gateway_url if any(map(needs_judge, suites)) else None
    credentials = None
    if not plan.script:
        dotenv = read_dotenv(project.root)
        credentials = find_credentials(os.environ, dotenv, gateway, project.config.judge_model)

    start = await capture(project, execute)
    for warning in start.warnings:
        dialogue.warn(warning)
    for suite in suites:
        for part in ungraded_parts(suite):
            dialogue.warn(f"{suite.name}: {part}.")
    if any(s.execution.backend != backend for s, backend in zip(suites, backends, strict=True)):
        await require_consent(ON_THE_HOST, project.root, dialogue)
    own_endpoint = os.environ.get("ANTHROPIC_BASE_URL")
    for question in outside_world(mcp_servers(start.setup), credentials, own_endpoint):
        await require_consent(question, project.root, dialogue)
    dialogue.inform(
        f"Using {credentials.agent.source}."
        if credentials
        else "The model is scripted: no key is used, and nothing is paid."
    )

    planned = [Planned(start.provenance(s), b) for s, b in zip(suites, backends, strict=True)]
    run = write_run(Results(project.results_dir), plan, planned)
    try:
        await start_worker(run, project.root)
    except BaseException as error:
        if not isinstance(error, Exception):  # Ctrl-C must not leave a run that nobody follows.
            run.cancel_request.touch()
        raise
    return run


def _suites(project: Project, request: RunRequest) -> list[ResolvedSuite]:
    suites = load_suites(project, request.suites, request.cwd)
    if not suites:
        raise ZeldaError(
            Code.NO_SUITES,
            f"There are no suites in {project.test_dir}",
            "Write one as test-<name>.yaml, or run `zelda init` for an example.",
        )
    if request.backend is None:
        return suites
    chosen = {"backend": request.backend}
    return [
        suite.model_copy(update={"execution": suite.execution.model_copy(update=chosen)})
        for suite in suites
    ]


async def _backends(
    project: Project, suites: Sequence[ResolvedSuite], dialogue: Dialogue, execute: Executor
) -> list[Backend]:
    runtime = Runtime(None)
    if any(suite.execution.backend == "container" for suite in suites):
        runtime = await detect_runtime(execute)
        if runtime.name is None:
            dialogue.warn(NO_RUNTIME + f"\nCause: {runtime.cause}" * bool(runtime.cause))
    return [choose_backend(suite.execution, project, runtime) for suite in suites]
