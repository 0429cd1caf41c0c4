"""Launch a run: find every reason not to, take the snapshot, plan, and start the worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zelda.agent.script import load_script
from zelda.config.models import Backend
from zelda.config.project import Project, load_suites
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.operations.check import findings_for
from zelda.operations.dialogue import Dialogue
from zelda.operations.ground import survey
from zelda.operations.start import capture
from zelda.process import Executor
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.runs.control import start_worker
from zelda.runs.plan import Plan, draft, write_run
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
    ground = await survey(project, suites, dialogue, execute, scripted=script is not None)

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
    servers = {
        server.name: server
        for suite in suites
        for server in chosen_servers(start.setup, suite.execution.mcp_servers)
    }
    await ground.ask(project, list(servers.values()), dialogue)

    drafts = [
        draft(origin, backend, scripted=script is not None)
        for origin, backend in zip(origins, ground.backends, strict=True)
    ]
    plan = Plan(script=script, runtime=ground.runtime)
    return await begin(write_run(Results(project.results_dir), plan, drafts), project)


async def begin(run: RunFolder, project: Project) -> RunFolder:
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
