"""The extension's requests about projects: their suites and criteria, and where they would run."""

import asyncio
import functools
import time
from pathlib import Path

from zelda.config.discovery import suite_name
from zelda.config.lines import Lines
from zelda.config.loading import load_document
from zelda.config.project import Project, load_suites
from zelda.editing.survey import Stamp, stamps
from zelda.errors import Code, ZeldaError
from zelda.lsp.arguments import Request
from zelda.lsp.session import Session
from zelda.process import execute
from zelda.report.text import one_line
from zelda.sandbox.detection import NO_RUNTIME, Runtime, detect_runtime
from zelda.sandbox.placement import choose_backend

_RUNTIME_SECONDS = 20  # The status bar asks whenever another file comes to the front.


async def projects(session: Session, request: Request) -> object:
    await session.checker.surveyed()
    known = session.checker.projects
    return await asyncio.to_thread(lambda: [_describe(project) for project in known])


def _describe(project: Project) -> object:
    files = project.suite_files()
    now = stamps(files.values())
    return {
        "uri": project.root.as_uri(),
        "name": project.root.name,
        "suites": [_suite(name, file, now[file]) for name, file in files.items()],
    }


@functools.lru_cache(maxsize=4096)
def _suite(name: str, file: Path, stamp: Stamp) -> object:
    """As much of it as can be read."""
    document = load_document(file, Code.SUITE_PARSE_FAILED)
    lines, listed = Lines(document.text), document.get("acceptanceCriteria")
    key, prompt = document.locate(("prompt",))
    return {
        "name": name,
        "uri": file.as_uri(),
        "line": lines.position(key.start)[0] if key else 0,
        "summary": one_line(prompt.value) if isinstance(prompt.value, str) else "",
        "criteria": [
            {
                "text": item.value,
                "label": one_line(item.value),
                "line": lines.position(item.start)[0],
            }
            for item in (listed.items or () if listed else ())
            if isinstance(item.value, str)
        ],
    }


async def backend(session: Session, request: Request) -> object:
    """For a suite's `uri`, that suite's."""
    path, project = request.path, request.project
    execution = project.config.execution
    if suite_name(path) and path.parent == project.test_dir:
        execution = load_suites(project, [str(path)])[0].execution
    if address := session.scheduler_for(project):
        place = "in containers" if execution.backend == "container" else "without isolation"
        said = f"Agents run {place} on the workers of {one_line(address)}."
        return _status(f"cluster ({execution.backend})", said) | {"remote": True}
    if execution.backend == "local":
        return _status("local", "Agents run on this machine without isolation, as configured.")
    runtime = await _runtime(int(time.monotonic() // _RUNTIME_SECONDS))
    try:
        if choose_backend(execution, project.root, runtime) == "local":
            return _status("local (fallback)", f"{NO_RUNTIME}\n{runtime.cause or ''}", warning=True)
    except ZeldaError as error:
        return _status("cannot run", f"{error.message}\n{error.user_message}", warning=True)
    source = execution.image or ("the devcontainer" if execution.devcontainer else "agentbox")
    return _status(f"container ({runtime.name})", f"Agents run in a container, from {source}.")


@functools.lru_cache(maxsize=1)
def _runtime(period: int) -> asyncio.Task[Runtime]:
    return asyncio.create_task(detect_runtime(execute))


def _status(text: str, tooltip: str, *, warning: bool = False) -> dict[str, object]:
    return {"text": text, "tooltip": tooltip.strip(), "warning": warning}
