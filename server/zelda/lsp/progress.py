"""A run in the editor, in plain LSP: questions, `$/progress`, and the result."""

import asyncio
import contextlib
import uuid
from collections.abc import Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from zelda.editing.findings import FileFinding
from zelda.records.files import write_atomically
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.report.figures import headline
from zelda.report.markdown import run_markdown
from zelda.report.text import one_line
from zelda.runs.control import follow
from zelda.runs.status import read_run, request_cancel

_SHOWN = ("step", "tool_used", "agent_said", "retry")


def inert(text: str, width: int = 1000) -> str:
    """VS Code makes `[text](command:…)` a live link, even in a notification."""
    lines = "\n".join(one_line(line, width) for line in text.splitlines())
    return lines.replace("](", "]\u200b(")


class EditorDialogue:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server

    def inform(self, text: str) -> None:
        self._server.window_log_message(types.LogMessageParams(types.MessageType.Info, inert(text)))

    def warn(self, text: str) -> None:
        message = types.ShowMessageParams(types.MessageType.Warning, inert(text))
        self._server.window_show_message(message)

    def point_out(self, warnings: Sequence[FileFinding]) -> None:
        if warnings:  # All of them are among the diagnostics.
            more = f" Problems lists {len(warnings) - 1} more." * (len(warnings) > 1)
            self.warn(f"{warnings[0].file.name}: {warnings[0].finding.message}.{more}")

    def approve(self, question: str) -> bool:
        return True  # The client that sent the command has decided.

    async def confirm(self, question: str) -> bool | None:
        try:
            answer = await _offer(
                self._server,
                types.MessageType.Warning,
                f"{question} A yes is remembered.",
                "Run",
                "Cancel",
            )
        except JsonRpcException:  # A client that cannot ask is like no terminal.
            self.warn(question)
            return None
        return answer == "Run"


async def report_run(server: LanguageServer, folder: RunFolder) -> None:
    results = Results(folder.path.parent)
    await _show_progress(server, results, folder)
    run = read_run(results, folder.id)
    write_atomically(folder.summary, run_markdown(run, results).encode())

    text, kind = headline(run), types.MessageType.Info
    if error := next((e.error for e in run.evaluations if e.error), None):
        text += f". {one_line(error.message, 300)}. {error.user_message}"
        kind = types.MessageType.Error
    elif any(evaluation.verdict in ("failed", "ungraded") for evaluation in run.evaluations):
        kind = types.MessageType.Warning
    with contextlib.suppress(JsonRpcException):
        if await _offer(server, kind, text, "Show result"):
            await server.window_show_document_async(
                types.ShowDocumentParams(folder.summary.as_uri(), take_focus=True)
            )


async def _show_progress(server: LanguageServer, results: Results, run: RunFolder) -> None:
    window, progress = server.client_capabilities.window, server.work_done_progress
    token = str(uuid.uuid4())
    shown = False
    if window and window.work_done_progress:
        with contextlib.suppress(JsonRpcException):
            await progress.create_async(token)
            shown = True
    if shown:
        progress.begin(
            token, types.WorkDoneProgressBegin("Zelda", cancellable=True, message=run.id)
        )
        progress.tokens[token].add_done_callback(lambda _: request_cancel(results, run.id))
    try:
        total, ended = len(run.load().tasks), 0
        async for event in follow(run):
            ended += event.type == "evaluation_finished"
            if shown and event.type in _SHOWN:
                message = inert(
                    one_line(
                        f"{ended}/{total} " * (total > 1) + f"{event.suite}: {event.text}", 120
                    )
                )
                progress.report(token, types.WorkDoneProgressReport(message=message))
                await asyncio.sleep(0)  # A burst of events must not hold up typing.
    finally:
        if shown:
            progress.end(token, types.WorkDoneProgressEnd())
            progress.tokens.pop(token, None)


async def _offer(
    server: LanguageServer, kind: types.MessageType, text: str, *titles: str
) -> str | None:
    actions = [types.MessageActionItem(title) for title in titles]
    chosen = await server.window_show_message_request_async(
        types.ShowMessageRequestParams(kind, inert(text), actions)
    )
    return chosen.title if chosen else None
