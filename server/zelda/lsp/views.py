"""The extension's requests about results. Every word that it shows is chosen here or below."""

import asyncio
import json

from zelda.config.project import Project, require_project_file
from zelda.editing.sources import project_so_far
from zelda.lsp.arguments import Request
from zelda.lsp.session import Session
from zelda.operations.changes import changes_of
from zelda.operations.compare import compare
from zelda.process import execute
from zelda.records.events import EventReader
from zelda.records.results import Results
from zelda.report import standings as states
from zelda.report.html.page import page_of
from zelda.report.markdown import comparison_markdown
from zelda.report.transcript_text import transcript_text
from zelda.runs.status import read_evaluation
from zelda.workspace.patch import read_patch


def _project(request: Request) -> Project:
    """A mistake in the project file hides no results."""
    return project_so_far(require_project_file(request.path))


async def runs(session: Session, request: Request) -> object:
    catalog = await session.watcher.look(_project(request))
    return await session.watcher.read(
        lambda: [row.as_json() for row in catalog.rows(request.id, request.part)]
    )


async def standings(session: Session, request: Request) -> object:
    catalog, id = await session.watcher.look(_project(request)), request.id or ""

    def read() -> object:
        suites = [suite.as_json() for suite in states.standings(catalog.run(id))]
        row = catalog.entries[id].row
        return {"suites": suites, "ended": not row.progress, "result": row.label}

    return await session.watcher.read(read)


async def changes(session: Session, request: Request) -> object:
    """None where there is only the patch to show."""
    found = await changes_of(_project(request), request.id or "", execute)
    if isinstance(found, bytes):
        return None
    return [
        {"path": one.path, "before": one.before is not None, "after": one.after is not None}
        for one in found
    ]


async def document(session: Session, request: Request) -> str:
    project, id = _project(request), request.id or ""
    results = Results(project.results_dir)
    match request.kind:
        case "transcript":
            return await asyncio.to_thread(_transcript, results, id)
        case "comparison":
            other = request.part or ""
            return await asyncio.to_thread(lambda: comparison_markdown(compare(results, other, id)))
        case "patch":
            return "".join(change.text for change in read_patch(results.patch(id) or b""))
    found = await changes_of(project, id, execute, only=request.part)
    sides = [] if isinstance(found, bytes) else [getattr(one, request.kind or "") for one in found]
    content: bytes = next(filter(None, sides), b"")
    if b"\0" in content:
        return f"Binary content, {len(content):,} bytes\n"
    return content.decode(errors="replace")


def _transcript(results: Results, id: str) -> str:
    evaluation = read_evaluation(results, id)
    events = []
    if evaluation.run_id:
        mark = json.dumps(id, ensure_ascii=False).encode()
        events = EventReader(results.run(evaluation.run_id).events).read_new(containing=mark)
    own = [event for event in events if event.task_id == id]
    return transcript_text(evaluation, results.transcript(id), own)


async def report(session: Session, request: Request) -> str:
    results = Results(_project(request).results_dir)
    return (await asyncio.to_thread(page_of, results, request.id or "")).decode()
