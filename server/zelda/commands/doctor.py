"""Says what a run would find on this machine, and what stands in its way."""

import asyncio
import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from zelda.agents.credentials import read_dotenv
from zelda.agents.registry import agent_of
from zelda.commands.preflight.machine import sources
from zelda.config.discovery import is_file, repository_root
from zelda.config.models import Backend, Execution, ProjectConfig
from zelda.config.project import Project, load_project, load_suites, select_suites
from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.git import git_version
from zelda.process import Executor
from zelda.report.terminal.diagnosis import Diagnosis
from zelda.runs.sign_ins import sign_ins
from zelda.sandbox.detection import Runtime, detect_orbstack, detect_runtime, inside_container
from zelda.sandbox.devcontainer.cli import find_cli, missing_cli
from zelda.sandbox.devcontainer.definition import find_definition
from zelda.sandbox.placement import choose_backend, find_agentbox, no_runtime
from zelda.setup.files import Scope, SetUp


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
        variables = _project_variables(project)
        if suites:
            found = sign_ins(suites, os.environ, dotenv, variables)
        else:
            agent, gateway = agent_of(config.execution), config.gateway_url
            own = agent.find_credentials(os.environ, dotenv, gateway, config.judge_model, variables)
            found = {agent: own}
        key = sources(found)
        for credentials in found.values():
            if credentials.judge.source != credentials.agent.source:
                key += f"; for the judge, {credentials.judge.source}"
    with contextlib.suppress(ZeldaError):
        agentbox = find_agentbox(project.config.execution.agentbox_path, project.root)

    wanted = [(suite.execution, bool(suite.repo or suite.ref)) for suite in suites]
    for execution, from_a_commit in wanted or [(project.config.execution, False)]:
        with problems.noting():
            _require_backend(execution, project, runtime)
        with problems.noting():
            program = agent_of(execution).program.at_version(execution.agent_version)
            program.require_supported()
            program.require_fetchable()
        if execution.backend == "container" and execution.devcontainer:
            with problems.noting():
                _require_devcontainer_cli()
            with problems.noting():
                if not from_a_commit:  # Only a run gets to see a commit's own devcontainer.
                    repository = repository_root(project.root.resolve())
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
        agent=agent_of(project.config.execution).program.title,
        agent_version=_version(project.config.execution),
        suite_versions={suite.name: _version(suite.execution) for suite in suites},
    )


def _version(execution: Execution) -> str:
    with contextlib.suppress(ZeldaError):
        return execution.agent_version or agent_of(execution).program.version
    return "(not installed)"


def _project_variables(project: Project) -> dict[str, str]:
    agent = agent_of(project.config.execution)
    name = agent.settings_file
    files = {name: (project.root / name).read_bytes()} if is_file(project.root / name) else {}
    return agent.variables_of(SetUp(Scope(agent.layout, ""), files))


def _backend(execution: Execution, runtime: Runtime) -> Backend:
    """A suite that requires a container never gets the host, even where it cannot run."""
    return execution.backend if runtime.name or execution.require_container else "local"


def _require_devcontainer_cli() -> None:
    if not find_cli():
        raise missing_cli()


def _require_backend(execution: Execution, project: Project, runtime: Runtime) -> None:
    if choose_backend(execution, project.root, runtime) != execution.backend:
        raise no_runtime(runtime, "suites that ask for a container would run on this machine")
