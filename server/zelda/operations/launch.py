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
from zelda.metrics.needs import needs_judge
from zelda.operations.check import findings_for
from zelda.operations.devcontainer import devcontainer_questions
from zelda.operations.dialogue import Dialogue, require_consent
from zelda.operations.questions import ON_THE_HOST, outside_world
from zelda.operations.start import capture
from zelda.process import Executor
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.runs.control import start_worker
from zelda.runs.plan import Plan, Planned, write_run
from zelda.sandbox.detection import NO_RUNTIME, Runtime, detect_runtime
from zelda.sandbox.network import is_loopback
from zelda.sandbox.placement import choose_backend
from zelda.setup.mcp import chosen_servers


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
    findings = findings_for(project, [suite.name for suite in suites])
    dialogue.point_out([found for found in findings if found.severity == "warning"])
    script = load_script(request.script) if request.script else None
    await git_version(execute)
    runtime = await _runtime(suites, execute)
    plan = Plan(script=script, runtime=runtime)
    backends = [choose_backend(suite.execution, project.root, runtime) for suite in suites]
    falls_back = any(s.execution.backend != b for s, b in zip(suites, backends, strict=True))
    if falls_back:
        dialogue.warn(NO_RUNTIME + f"\nCause: {runtime.cause}" * bool(runtime.cause))
    gateway = project.config.gateway_url if any(map(needs_judge, suites)) else None
    credentials, dotenv = None, read_dotenv(project.root)
    if not plan.script:
        credentials = find_credentials(os.environ, dotenv, gateway, project.config.judge_model)

    start = await capture(project, execute)
    with start.history(dialogue.inform) as history:
        origins = [await start.provenance(suite, history) for suite in suites]
    for warning in start.warnings + history.warnings:
        dialogue.warn(warning)
    if unjudged := [s.name for s in suites if "requirementFulfillment" not in s.metrics.enabled()]:
        dialogue.warn(
            f"The criteria of {', '.join(unjudged)} will go ungraded: "
            "metrics.requirementFulfillment is off."
        )
    for name in sorted({name for suite in suites for name in suite.execution.env or []}):
        if name not in os.environ and name not in dotenv:
            dialogue.warn(f"execution.env lists {name}, which is not in the environment or .env.")
    loopback = not credentials or is_loopback(credentials.agent.url)
    if "container" in backends and loopback and not runtime.in_virtual_machine:
        dialogue.warn("The model is on this machine's loopback, so containers share its network.")
    for question in await devcontainer_questions(project, suites, runtime, execute):
        await require_consent(question, project.root, dialogue)
    if falls_back:
        await require_consent(ON_THE_HOST, project.root, dialogue)
    servers = {
        server.name: server
        for suite in suites
        for server in chosen_servers(start.setup, suite.execution.mcp_servers)
    }
    own_endpoint = os.environ.get("ANTHROPIC_BASE_URL")
    for question in outside_world(list(servers.values()), credentials, own_endpoint):
        await require_consent(question, project.root, dialogue)
    dialogue.inform(
        f"Using {credentials.agent.source}."
        if credentials
        else "The model is scripted: no key is used, and nothing is paid."
    )

    planned = [Planned(origin, backend) for origin, backend in zip(origins, backends, strict=True)]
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


async def _runtime(suites: Sequence[ResolvedSuite], execute: Executor) -> Runtime:
    wanted = any(suite.execution.backend == "container" for suite in suites)
    return await detect_runtime(execute) if wanted else Runtime(None)
