"""What a run would find on this machine, and what stands in its way."""

import asyncio
import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from zelda.agent.credentials import find_credentials, read_dotenv
from zelda.config.models import Backend, Execution, ProjectConfig
from zelda.config.project import Project, load_project, load_suites, select_suites
from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.git import git_version
from zelda.process import Executor
from zelda.report.diagnosis import Diagnosis
from zelda.sandbox.detection import Runtime, detect_orbstack, detect_runtime, inside_container
from zelda.sandbox.devcontainer_cli import find_cli, missing_cli
from zelda.sandbox.devcontainer_file import find_definition, repository_around
from zelda.sandbox.placement import choose_backend, find_agentbox, no_runtime


@dataclass
class _Problems:
    found: dict[str, ZeldaError] = field(default_factory=dict)

    @contextlib.contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except ZeldaError as error:
            self.found.setdefault(error.message + error.user_message, error)


async def diagnose(start: Path, execute: Executor) -> Diagnosis:
    """Never raises for what it finds: a project that cannot be read is one more problem."""
    problems = _Problems()
    runtime, orbstack = await asyncio.gather(detect_runtime(execute), detect_orbstack(execute))
    project = Project(start / "zelda.config.yaml", ProjectConfig())
    suites: list[ResolvedSuite] = []
    git = key = agentbox = None
    with problems.noting():
        project = load_project(start)
        for name in select_suites(project):
            with problems.noting():
                suites += load_suites(project, [name])
    with problems.noting():
        git = await git_version(execute)
    with problems.noting():
        config, dotenv = project.config, read_dotenv(project.root)
        credentials = find_credentials(os.environ, dotenv, config.gateway_url, config.judge_model)
        key = credentials.agent.source
    with contextlib.suppress(ZeldaError):
        agentbox = find_agentbox(project.config.execution.agentbox_path, project.root)

    wanted = [(suite.execution, bool(suite.repo or suite.ref)) for suite in suites]
    for execution, from_a_commit in wanted or [(project.config.execution, False)]:
        with problems.noting():
            _require_backend(execution, project, runtime)
        if execution.backend == "container" and execution.devcontainer:
            with problems.noting():
                _require_devcontainer_cli()
            with problems.noting():
                if not from_a_commit:  # Whose own devcontainer only a run gets to see.
                    repository = repository_around(project.root)
                    find_definition(execution.devcontainer, project.root, repository)
    return Diagnosis(
        runtime=runtime,
        agentbox=agentbox,
        devcontainer_cli=find_cli(),
        orbstack=orbstack or runtime.orbstack,
        inside_container=inside_container(),
        git=git,
        key=key,
        backend=_backend(project.config.execution, runtime),
        suites={suite.name: _backend(suite.execution, runtime) for suite in suites},
        problems=list(problems.found.values()),
    )


def _backend(execution: Execution, runtime: Runtime) -> Backend:
    """A suite that requires a container never gets the host, even where it cannot run."""
    return execution.backend if runtime.name or execution.require_container else "local"


def _require_devcontainer_cli() -> None:
    if not find_cli():
        raise missing_cli()


def _require_backend(execution: Execution, project: Project, runtime: Runtime) -> None:
    if choose_backend(execution, project.root, runtime) != execution.backend:
        raise no_runtime(runtime, "suites that ask for a container would run on this machine")
