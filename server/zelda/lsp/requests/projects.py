"""Tell the extension about projects: their suites and criteria, and where they would run."""

import asyncio
import functools
import time
from pathlib import Path

from pydantic import Field

from zelda.config.discovery import suite_name
from zelda.config.loading import load_document
from zelda.config.project import Project, load_suites
from zelda.errors import Code, ZeldaError
from zelda.language.projects import FileStamp, stamps
from zelda.lsp.requests.params import (
    Params,
    ProjectParams,
)
from zelda.lsp.state import ServerState
from zelda.process import execute
from zelda.records.files import Record
from zelda.report.text import one_line
from zelda.sandbox.detection import Runtime, detect_runtime
from zelda.sandbox.placement import choose_backend
from zelda.yamldoc.lines import Lines

_RUNTIME_SECONDS = 20  # The status bar asks whenever another file comes to the front.


class CriterionNode(Record):
    """This is one of a suite's acceptance criteria."""

    text: str = Field(description="The criterion as it is written.")
    label: str = Field(description="The same on one short line.")
    line: int = Field(description="Its line in the suite's file, from 0.")


class SuiteNode(Record):
    """This is a suite in the tree of tests."""

    name: str = Field(description="The suite's name.")
    uri: str = Field(description="Its file.")
    line: int = Field(description="The line of its prompt, from 0.")
    summary: str = Field(description="Its prompt on one short line.")
    criteria: list[CriterionNode] = Field(description="Its acceptance criteria.")


class ProjectNode(Record):
    """This is a project in the workspace."""

    uri: str = Field(description="The project's folder.")
    name: str = Field(description="That folder's name.")
    demo: bool = Field(description="Whether it is the demo, whose runs are scripted.")
    suites: list[SuiteNode] = Field(description="Its suites.")


class BackendStatus(Record):
    """The status bar shows where agents would run."""

    text: str = Field(description="A few words for the bar.")
    tooltip: str = Field(description="The explanation.")
    warning: bool = Field(description="Whether it is not what the project asked for.")
    remote: bool = Field(description="Whether they would run on a cluster.")


async def projects(state: ServerState, params: Params) -> list[ProjectNode]:
    await state.checker.wait_for_projects()
    known = state.checker.projects
    return await asyncio.to_thread(lambda: [_describe(project) for project in known])


def _describe(project: Project) -> ProjectNode:
    files = project.suite_files()
    now = stamps(files.values())
    return ProjectNode(
        uri=project.root.as_uri(),
        name=project.root.name,
        demo=project.is_demo,
        suites=[_suite(name, file, now[file]) for name, file in files.items()],
    )


@functools.lru_cache(maxsize=4096)
def _suite(name: str, file: Path, stamp: FileStamp) -> SuiteNode:
    """Describe as much of a suite as can be read. The stamp only keeps the cache fresh."""
    document = load_document(file, Code.SUITE_PARSE_FAILED)
    lines, listed = Lines(document.text), document.get("acceptanceCriteria")
    key, prompt = document.locate(("prompt",))
    return SuiteNode(
        name=name,
        uri=file.as_uri(),
        line=lines.position(key.start)[0] if key else 0,
        summary=one_line(prompt.value) if isinstance(prompt.value, str) else "",
        criteria=[
            CriterionNode(
                text=item.value, label=one_line(item.value), line=lines.position(item.start)[0]
            )
            for item in (listed.items or () if listed else ())
            if isinstance(item.value, str)
        ],
    )


async def backend(state: ServerState, params: ProjectParams) -> BackendStatus:
    """Say where the project would run, or the suite if `uri` names one."""
    path, project = params.path, params.project
    execution = project.config.execution
    if suite_name(path) and path.parent == project.test_dir:
        execution = load_suites(project, [str(path)])[0].execution
    if address := state.scheduler_for(project):
        place = "in containers" if execution.backend == "container" else "without isolation"
        said = f"Agents run {place} on the workers of {one_line(address)}."
        return _status(f"cluster ({execution.backend})", said, remote=True)
    if execution.backend == "local":
        return _status("local", "Agents run on this machine without isolation, as configured.")
    runtime = await _runtime(int(time.monotonic() // _RUNTIME_SECONDS))
    try:
        if choose_backend(execution, project.root, runtime) == "local":
            return _status("local (fallback)", runtime.fallback_warning, warning=True)
    except ZeldaError as error:
        return _status("cannot run", f"{error.message}\n{error.user_message}", warning=True)
    source = execution.image or ("the devcontainer" if execution.devcontainer else "agentbox")
    return _status(f"container ({runtime.name})", f"Agents run in a container, from {source}.")


@functools.lru_cache(maxsize=1)
def _runtime(period: int) -> asyncio.Task[Runtime]:
    return asyncio.create_task(detect_runtime(execute))


def _status(
    text: str, tooltip: str, *, warning: bool = False, remote: bool = False
) -> BackendStatus:
    return BackendStatus(text=text, tooltip=tooltip.strip(), warning=warning, remote=remote)
