"""The `zelda.server.*` commands, and the extension's own request. lsp/running.py does the work."""

import contextlib
from collections.abc import Iterator
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from zelda.errors import Code, ZeldaError, explain

_COMMANDS = {
    "zelda.server.detectRuntime": "detect_runtime",
    "zelda.server.run": "run",
    "zelda.server.getRun": "get_run",
    "zelda.server.cancelRun": "cancel_run",
}


def register(server: LanguageServer) -> None:
    trusted = True

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        nonlocal trusted
        options = params.initialization_options
        trusted = not (isinstance(options, dict) and options.get("trusted") is False)

    def add(command: str, function: str) -> None:
        @server.command(command)
        async def handle(*arguments: Any) -> object:
            with _as_lsp_error():
                if not trusted:
                    raise ZeldaError(
                        Code.WORKSPACE_UNTRUSTED,
                        "Zelda runs nothing in a workspace that is not trusted",
                        "Trust the workspace, then try again.",
                    )
                from zelda.lsp import running  # Not at start-up: most sessions only edit.

                return await getattr(running, function)(server, running.parse(arguments))

    for command, function in _COMMANDS.items():
        add(command, function)

    @server.feature("zelda/project")
    def project(params: Any) -> object:
        from zelda.lsp import running

        with _as_lsp_error():
            return running.describe_project(running.parse([{"uri": getattr(params, "uri", None)}]))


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
