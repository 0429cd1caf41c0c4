"""`$/progress`, for a client that shows it."""

import contextlib
import uuid
from collections.abc import AsyncIterator, Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from zelda.lsp.capabilities import supports
from zelda.lsp.dialogue import inert

Report = Callable[[str, float], None]


@contextlib.asynccontextmanager
async def progress(
    server: LanguageServer,
    message: str,
    cancel: Callable[[], None] | None = None,
    *,
    wanted: bool = True,
) -> AsyncIterator[Report]:
    """Gives a function that takes a line of text and the share that is done."""
    work, token, shown = server.work_done_progress, str(uuid.uuid4()), False
    if wanted and supports(server, "window.work_done_progress"):
        with contextlib.suppress(JsonRpcException):
            await work.create_async(token)
            shown = True
    if not shown:
        yield lambda text, share: None
        return
    begin = types.WorkDoneProgressBegin(
        "Zelda", cancellable=bool(cancel), message=inert(message), percentage=0 if cancel else None
    )
    work.begin(token, begin)
    if cancel:
        work.tokens[token].add_done_callback(lambda _: cancel())

    def report(text: str, share: float) -> None:
        update = types.WorkDoneProgressReport(message=inert(text), percentage=round(100 * share))
        work.report(token, update)

    try:
        yield report
    finally:
        work.end(token, types.WorkDoneProgressEnd())
        work.tokens.pop(token, None)
