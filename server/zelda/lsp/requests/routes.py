"""List every command and request, each with a function that imports its handler.

The server must know all the names when it starts. The handlers import most of Zelda, so each is
loaded at its first use, off the event loop. A handler's annotations are its protocol: `params`
is checked against its model, and the extension's types are generated from both models.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, get_type_hints

from zelda.lsp.state import ServerState

if TYPE_CHECKING:
    from zelda.lsp.requests.params import Params
    from zelda.records.files import Record

RequestHandler = Callable[
    [ServerState, Any], Awaitable["Record | Sequence[Record | str] | str | None"]
]


@dataclass(frozen=True)
class Endpoint:
    """This is a loaded handler, with the types that it takes and gives."""

    handler: RequestHandler
    params: "type[Params]"
    result: Any


@dataclass(frozen=True)
class Route:
    import_handler: Callable[[], RequestHandler]
    needs_trust: bool = True
    """Only a handler that starts no program may serve a workspace that is not trusted."""

    def load(self) -> Endpoint:
        handler = self.import_handler()
        types = get_type_hints(handler, include_extras=True)
        return Endpoint(handler, types["params"], types["return"])


def _detect_runtime() -> RequestHandler:
    from zelda.lsp.requests.commands import detect_runtime

    return detect_runtime


def _run() -> RequestHandler:
    from zelda.lsp.requests.commands import run

    return run


def _get_run() -> RequestHandler:
    from zelda.lsp.requests.commands import get_run

    return get_run


def _show_run() -> RequestHandler:
    from zelda.lsp.requests.commands import show_run

    return show_run


def _cancel_run() -> RequestHandler:
    from zelda.lsp.requests.commands import cancel_run

    return cancel_run


def _draft() -> RequestHandler:
    from zelda.lsp.requests.drafting import draft

    return draft


def _projects() -> RequestHandler:
    from zelda.lsp.requests.projects import projects

    return projects


def _backend() -> RequestHandler:
    from zelda.lsp.requests.projects import backend

    return backend


def _runs() -> RequestHandler:
    from zelda.lsp.requests.views import runs

    return runs


def _standings() -> RequestHandler:
    from zelda.lsp.requests.views import standings

    return standings


def _changes() -> RequestHandler:
    from zelda.lsp.requests.views import changes

    return changes


def _document() -> RequestHandler:
    from zelda.lsp.requests.views import document

    return document


def _report() -> RequestHandler:
    from zelda.lsp.requests.views import report

    return report


def _program() -> RequestHandler:
    from zelda.lsp.requests.actions import program

    return program


def _init() -> RequestHandler:
    from zelda.lsp.requests.actions import init

    return init


def _commits() -> RequestHandler:
    from zelda.lsp.requests.actions import commits

    return commits


def _new() -> RequestHandler:
    from zelda.lsp.requests.actions import new

    return new


def _from_history() -> RequestHandler:
    from zelda.lsp.requests.history import from_history

    return from_history


def _apply() -> RequestHandler:
    from zelda.lsp.requests.actions import apply

    return apply


def _resume() -> RequestHandler:
    from zelda.lsp.requests.actions import resume

    return resume


def _rescore() -> RequestHandler:
    from zelda.lsp.requests.actions import rescore

    return rescore


def _demo() -> RequestHandler:
    from zelda.lsp.requests.actions import demo

    return demo


def _check() -> RequestHandler:
    from zelda.lsp.requests.keyless import check

    return check


def _audit() -> RequestHandler:
    from zelda.lsp.requests.keyless import audit

    return audit


def _verify() -> RequestHandler:
    from zelda.lsp.requests.keyless import verify

    return verify


# These are public, and a client executes them as `zelda.server.<name>`.
COMMANDS = {
    "detectRuntime": Route(_detect_runtime),
    "run": Route(_run),
    "getRun": Route(_get_run),
    "showRun": Route(_show_run),
    "cancelRun": Route(_cancel_run),
    "draft": Route(_draft),
}
# These serve the VS Code extension, which sends them as `zelda/<name>`.
REQUESTS = {
    "projects": Route(_projects, needs_trust=False),
    "backend": Route(_backend),
    "runs": Route(_runs, needs_trust=False),
    "standings": Route(_standings, needs_trust=False),
    "changes": Route(_changes),
    "document": Route(_document),
    "report": Route(_report),
    "program": Route(_program),
    "init": Route(_init),
    "commits": Route(_commits),
    "new": Route(_new),
    "fromHistory": Route(_from_history),
    "apply": Route(_apply),
    "resume": Route(_resume),
    "rescore": Route(_rescore),
    "demo": Route(_demo),
    "check": Route(_check),
    "audit": Route(_audit),
    "verify": Route(_verify),
}
