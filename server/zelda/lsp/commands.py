"""Route the `zelda.server.*` commands and the extension's own requests to what does the work."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from zelda.errors import Code, ZeldaError, explain
from zelda.lsp.session import Session

_COMMANDS = {
    "detectRuntime": "running.detect_runtime",
    "run": "running.run",
    "getRun": "running.get_run",
    "showRun": "running.show_run",
    "cancelRun": "running.cancel_run",
}
_REQUESTS = {
    "projects": "projects.projects",
    "backend": "projects.backend",
    "runs": "views.runs",
    "standings": "views.standings",
    "changes": "views.changes",
    "document": "views.document",
    "report": "views.report",
    "program": "actions.program",
    "init": "actions.init",
    "commits": "actions.commits",
    "new": "actions.new",
    "apply": "actions.apply",
    "resume": "actions.resume",
    "rescore": "actions.rescore",
    "demo": "actions.demo",
}
_START_NOTHING = ("projects.projects", "views.runs", "views.standings")


def register(session: Session) -> None:
    async def call(target: str, model: str, given: Sequence[Any]) -> object:
        with _as_lsp_error():
            if not session.trusted and target not in _START_NOTHING:
                raise ZeldaError(
                    Code.WORKSPACE_UNTRUSTED,
                    "Zelda runs nothing in a workspace that is not trusted",
                    "Trust the workspace, then try again.",
                )
            module, function = target.split(".")
            work = getattr(await session.watcher.module(f"lsp.{module}"), function)
            arguments = await session.watcher.module("lsp.arguments")
            return await work(session, arguments.parse(getattr(arguments, model), given))

    def add_command(name: str, target: str) -> None:
        @session.server.command(f"zelda.server.{name}")
        async def _(*arguments: Any) -> object:
            return await call(target, "Argument", arguments)

    def add_request(name: str, target: str) -> None:
        @session.server.feature(f"zelda/{name}")
        async def _(params: Any) -> object:
            return await call(target, "Request", [params._asdict() if params else {}])

    for name, target in _COMMANDS.items():
        add_command(name, target)
    for name, target in _REQUESTS.items():
        add_request(name, target)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """pygls logs a traceback for every error that it sends, as if the server were at fault."""
    error = record.exc_info and record.exc_info[1]
    refused = isinstance(error, JsonRpcException) and isinstance(error.__context__, ZeldaError)
    return not refused


@contextlib.contextmanager
def _as_lsp_error() -> Iterator[None]:
    try:
        yield
    except Exception as cause:
        error = explain(cause)
        message = f"{error.message}. {error.user_message}"
        raise JsonRpcException(
            message, types.LSPErrorCodes.RequestFailed, error.as_json()
        ) from None
