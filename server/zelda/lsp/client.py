"""Speak to the user in plain LSP, with messages, questions and progress."""

import contextlib
import uuid
from collections.abc import AsyncIterator, Callable, Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from zelda.language.findings.collect import FileFinding
from zelda.report.text import one_line


def supports(server: LanguageServer, capability: str) -> bool:
    """`capability` is a dotted path, of which a client may leave out any level."""
    found: object = server.client_capabilities
    for name in capability.split("."):
        found = getattr(found, name) if found else None
    return bool(found)


def without_links(text: str, width: int = 1000) -> str:
    """VS Code makes `[text](command:…)` a live link, even in a notification."""
    lines = "\n".join(one_line(line, width) for line in text.splitlines())
    return lines.replace("](", "]\u200b(")


async def offer(
    server: LanguageServer, kind: types.MessageType, text: str, *titles: str
) -> str | None:
    actions = [types.MessageActionItem(title) for title in titles]
    chosen = await server.window_show_message_request_async(
        types.ShowMessageRequestParams(kind, without_links(text), actions)
    )
    return chosen.title if chosen else None


class EditorDialogue:
    def __init__(self, server: LanguageServer, *, shows_cost: bool = False) -> None:
        self._server = server
        self._shows_cost = shows_cost

    def inform(self, text: str) -> None:
        self._server.window_log_message(
            types.LogMessageParams(types.MessageType.Info, without_links(text))
        )

    def warn(self, text: str) -> None:
        message = types.ShowMessageParams(types.MessageType.Warning, without_links(text))
        self._server.window_show_message(message)

    def notice(self, text: str) -> None:
        message = types.ShowMessageParams(types.MessageType.Info, without_links(text))
        self._server.window_show_message(message)

    def point_out(self, warnings: Sequence[FileFinding]) -> None:
        if warnings:  # All of them are among the diagnostics.
            more = f" Problems lists {len(warnings) - 1} more." if len(warnings) > 1 else ""
            self.warn(f"{warnings[0].file.name}: {warnings[0].finding.message}.{more}")

    async def approve(self, question: str, outlook: Sequence[str]) -> bool:
        """Unless it wants to be asked, the client that sent the command has decided."""
        if not self._shows_cost:
            return True
        text = "\n".join([question, *outlook])
        return await offer(self._server, types.MessageType.Info, text, "Run", "Cancel") == "Run"

    async def quote(self, question: str, estimate: Sequence[str], *, small: bool = False) -> bool:
        if not (small and self._shows_cost):
            return await self.approve(question, estimate)
        self.notice(" ".join(estimate))
        return True

    async def confirm(self, question: str) -> bool | None:
        return await self.ask(f"{question} A yes is remembered.")

    async def ask(self, question: str) -> bool | None:
        try:
            answer = await offer(self._server, types.MessageType.Warning, question, "Run", "Cancel")
        except JsonRpcException:  # A client that cannot ask is like no terminal.
            self.warn(question)
            return None
        return answer == "Run"


ProgressReporter = Callable[[str, float], None]


@contextlib.asynccontextmanager
async def progress(
    server: LanguageServer,
    message: str,
    cancel: Callable[[], None] | None = None,
    *,
    wanted: bool = True,
) -> AsyncIterator[ProgressReporter]:
    """Show `$/progress`, and yield a function that takes a line and the share that is done."""
    work, token, shown = server.work_done_progress, str(uuid.uuid4()), False
    if wanted and supports(server, "window.work_done_progress"):
        with contextlib.suppress(JsonRpcException):
            await work.create_async(token)
            shown = True
    if not shown:
        yield lambda text, share: None
        return
    begin = types.WorkDoneProgressBegin(
        "Zelda",
        cancellable=bool(cancel),
        message=without_links(message),
        percentage=0 if cancel else None,
    )
    work.begin(token, begin)
    if cancel:
        work.tokens[token].add_done_callback(lambda _: cancel())

    def report(text: str, share: float) -> None:
        update = types.WorkDoneProgressReport(
            message=without_links(text), percentage=round(100 * share)
        )
        work.report(token, update)

    try:
        yield report
    finally:
        work.end(token, types.WorkDoneProgressEnd())
        work.tokens.pop(token, None)
