"""Check each command or request, call its handler, and send back its result or its error."""

import asyncio
import contextlib
import logging
from collections.abc import Iterator, Sequence
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from zelda.errors import Code, ZeldaError, explain
from zelda.lsp.requests.params import parse
from zelda.lsp.requests.routes import COMMANDS, REQUESTS, Route
from zelda.lsp.state import ServerState
from zelda.records.files import Record

_STARTS_A_RUN = ("run", "resume", "rescore", "demo")


def register(state: ServerState) -> None:
    starting: set[str] = set()

    async def answer(name: str, route: Route, arguments: Sequence[Any]) -> object:
        """A double click sends the same request twice, and the second one is turned down."""
        with _as_lsp_error():
            if name not in _STARTS_A_RUN:
                return await _answer(state, route, arguments)
            if (key := f"{name} {arguments!r}") in starting:
                raise ZeldaError(Code.DECLINED, "That run is being started", "Wait for it.")
            starting.add(key)
            try:
                return await _answer(state, route, arguments)
            finally:
                starting.remove(key)

    def add_command(name: str, route: Route) -> None:
        @state.server.command(f"zelda.server.{name}")
        async def _(*arguments: Any) -> object:
            return await answer(name, route, arguments)

    def add_request(name: str, route: Route) -> None:
        @state.server.feature(f"zelda/{name}")
        async def _(params: Any) -> object:
            return await answer(name, route, [params._asdict() if params else {}])

    for name, route in COMMANDS.items():
        add_command(name, route)
    for name, route in REQUESTS.items():
        add_request(name, route)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)


async def _answer(state: ServerState, route: Route, arguments: Sequence[Any]) -> object:
    if route.needs_trust and not state.trusted:
        raise ZeldaError(
            Code.WORKSPACE_UNTRUSTED,
            "Zelda runs nothing in a workspace that is not trusted",
            "Trust the workspace, then try again.",
        )
    endpoint = await state.watcher.load(route.load)
    result = await endpoint.handler(state, parse(endpoint.params, arguments))
    return await asyncio.to_thread(_as_json, result)


def _as_json(result: object) -> object:
    if isinstance(result, list):
        return [_as_json(item) for item in result]
    return result.as_json() if isinstance(result, Record) else result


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
