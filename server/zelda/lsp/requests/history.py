"""Make verified suites from history for the extension, with progress that can be cancelled."""

import asyncio

from pydantic import Field, PositiveInt

from zelda.commands.authoring.from_history import HistoryRequest, suites_from_history
from zelda.lsp.client import EditorDialogue, progress
from zelda.lsp.requests.params import ProjectParams
from zelda.lsp.state import ServerState
from zelda.process import execute
from zelda.records.files import Record
from zelda.report.history import HistoryResult, history_text


class FromHistoryParams(ProjectParams):
    """These parameters say how many suites from history the project should have."""

    count: PositiveInt = Field(description="How many, with those of earlier searches.")


class SuitesFromHistory(Record):
    """A search of the history has ended, or was cancelled."""

    summary: str = Field(description="How many suites there are, in words.")
    report: str = Field(description="Each suite and each rejection, as plain text.")
    uris: list[str] = Field(description="The files of the new suites.")


async def from_history(state: ServerState, params: FromHistoryParams) -> SuitesFromHistory:
    project, latest = params.project, HistoryResult(params.count, [])
    request, dialogue = HistoryRequest(params.count), EditorDialogue(state.server)

    def show(result: HistoryResult) -> None:
        nonlocal latest
        latest = result
        report(result.tally, 1 - result.missing / result.wanted)

    def cancel() -> None:
        search.cancel()

    async with progress(state.server, "looking for fixes that came with tests", cancel) as report:
        search = asyncio.create_task(suites_from_history(project, request, dialogue, execute, show))
        try:
            await search
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
    ending = (
        "Cancelled. The same command goes on from here." if search.cancelled() else latest.shortfall
    )
    return SuitesFromHistory(
        summary=f"{latest.tally}.",
        report=history_text(latest, ending),
        uris=[suite.file.as_uri() for suite in latest.suites if suite.is_new],
    )
