"""Give the extension's views their content. Every word that they show is chosen by the server."""

import asyncio
import contextlib
import json
from typing import Literal

from pydantic import Field

from zelda.commands.catalog import Catalog
from zelda.commands.changes import changes_of
from zelda.commands.compare import compare
from zelda.commands.open_setup import todays_hashes
from zelda.config.project import Project, require_project_file
from zelda.errors import ZeldaError
from zelda.language.sources import load_project_leniently
from zelda.lsp.requests.params import (
    ProjectParams,
    ResultParams,
)
from zelda.lsp.state import ServerState
from zelda.process import execute
from zelda.records.events import EventReader
from zelda.records.files import Record
from zelda.records.results import Results
from zelda.report.decision.summary import decision_of
from zelda.report.editor import suite_states as states
from zelda.report.editor.rows import Row
from zelda.report.editor.transcript import transcript_text
from zelda.report.html.page import page_of
from zelda.report.markdown import comparison_markdown
from zelda.runs.status import read_evaluation
from zelda.workspace.patch import read_patch


class RowsParams(ProjectParams):
    """These parameters choose a level of the tree of runs."""

    id: str | None = Field(
        default=None, description="The run whose rows are wanted. Without it, the runs themselves."
    )
    part: str | None = Field(default=None, description="A group of rows within that run.")


class DocumentParams(ResultParams):
    """These parameters choose a read-only document about a result."""

    kind: Literal["transcript", "patch", "before", "after", "comparison"] = Field(
        description="What the document shows."
    )
    part: str | None = Field(
        default=None, description="The changed file, or the id to compare with."
    )


class StandingsParams(ProjectParams):
    """These parameters choose whose states are wanted."""

    id: str | None = Field(default=None, description="A run. Without it, each suite's last run.")
    check: bool = Field(default=False, description="Find out whether the run had today's set-up.")


class RunStandings(Record):
    """This gives a run's suites as the states of tests."""

    suites: list[states.ItemState] = Field(description="One state for each suite.")
    ended: bool = Field(description="Whether the run is over.")
    result: str = Field(description="The run's result on one line.")
    outdated: bool = Field(description="Whether the check found that it had another set-up.")


class FileSides(Record):
    """This says on which sides of a diff a changed file exists."""

    path: str = Field(description="The file, relative to the repository.")
    before: bool = Field(description="Whether it existed before the agent's work.")
    after: bool = Field(description="Whether it exists after it.")


def _project(params: ProjectParams) -> Project:
    """A mistake in the project file hides no results."""
    return load_project_leniently(require_project_file(params.path))


async def runs(state: ServerState, params: RowsParams) -> list[Row]:
    catalog = await state.watcher.look(_project(params))
    return await state.watcher.read(lambda: catalog.rows(params.id, params.part))


async def standings(state: ServerState, params: StandingsParams) -> RunStandings:
    project, id = _project(params), params.id
    catalog = await state.watcher.look(project)
    if id is None:
        last = await state.watcher.read(lambda: catalog.last_states(project.suite_files()))
        return RunStandings(suites=last, ended=True, result="", outdated=False)
    git = execute if state.trusted else None
    today = await todays_hashes(project, git) if params.check else None

    def read() -> RunStandings:
        run, row = catalog.run(id), catalog.entries[id].row
        own = [e.provenance for e in run.evaluations if e.variant.is_working_tree and e.provenance]
        return RunStandings(
            suites=states.suite_states(run),
            ended=not row.progress,
            result=row.label,
            outdated=today is not None and any(origin.pieces != today for origin in own),
        )

    return await state.watcher.read(read)


async def changes(state: ServerState, params: ResultParams) -> list[FileSides] | None:
    """List the changed files, or give None where there is only the patch to show."""
    found = await changes_of(_project(params), params.id, execute)
    if isinstance(found, bytes):
        return None
    return [
        FileSides(path=one.path, before=one.before is not None, after=one.after is not None)
        for one in found
    ]


async def document(state: ServerState, params: DocumentParams) -> str:
    project, id = _project(params), params.id
    results = Results(project.results_dir)
    match params.kind:
        case "transcript":
            catalog = await state.watcher.look(project)
            return await state.watcher.read(lambda: _transcript(catalog, id))
        case "comparison":
            other = params.part or ""
            return await asyncio.to_thread(lambda: comparison_markdown(compare(results, other, id)))
        case "patch":
            changes = await asyncio.to_thread(lambda: read_patch(results.patch(id) or b""))
            return "".join(change.text for change in changes)
    found = await changes_of(project, id, execute, only=params.part)
    files = [] if isinstance(found, bytes) else found
    sides = [one.before if params.kind == "before" else one.after for one in files]
    content: bytes = next(filter(None, sides), b"")
    if b"\0" in content:
        return f"Binary content, {len(content):,} bytes\n"
    return content.decode(errors="replace")


def _transcript(catalog: Catalog, id: str) -> str:
    evaluation = read_evaluation(results := catalog.results, id)
    events, decision = [], None
    if evaluation.run_id:
        mark = json.dumps(id, ensure_ascii=False).encode()
        events = EventReader(results.run(evaluation.run_id).events).read_new(containing=mark)
        with contextlib.suppress(ZeldaError):  # Its run may have been removed.
            decision = decision_of(catalog.run(evaluation.run_id))
    own = [event for event in events if event.task_id == id]
    return transcript_text(evaluation, results.transcript(id), own, decision)


async def report(state: ServerState, params: ResultParams) -> str:
    results = Results(_project(params).results_dir)
    return (await asyncio.to_thread(page_of, results, params.id)).decode()
