"""Keep an audit of each project, for a user who has switched that on.

`zelda audit` runs as a process of its own, so the server never holds a log and typing never waits.
"""

import asyncio
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pygls.lsp.server import LanguageServer

from zelda.lsp.client import EditorDialogue

if TYPE_CHECKING:
    from zelda.report.json.audit import AuditJson

_FRESH_SECONDS = 60
_LONGEST_SECONDS = 600


@dataclass
class _Known:
    audit: "AuditJson | None" = None
    failure: str = ""
    state: object = None
    ended: float = 0
    task: asyncio.Task[None] | None = None


class Audits:
    def __init__(self, server: LanguageServer, redraw: Callable[[], None]) -> None:
        self._server, self._redraw = server, redraw
        self._known: dict[Path, _Known] = {}

    def latest(self, folder: Path, state: object) -> "AuditJson | None":
        """Give what is known now. If that is old or `state` has changed, audit again and redraw."""
        known = self._known.setdefault(folder, _Known())
        is_old = state != known.state or time.monotonic() > known.ended + _FRESH_SECONDS
        if is_old and not known.task:
            known.state, known.task = state, asyncio.create_task(self._renew(folder, known))
        return known.audit

    def forget(self) -> None:
        for known in self._known.values():
            if known.task:
                known.task.cancel()
        self._known = {}

    async def _renew(self, folder: Path, known: _Known) -> None:
        try:
            known.audit, failure = await _audit(folder)
        finally:
            known.task, known.ended = None, time.monotonic()
        if failure and failure != known.failure:
            EditorDialogue(self._server).warn(f"Past sessions cannot be shown. {failure}")
        known.failure = failure
        self._redraw()


async def _audit(folder: Path) -> "tuple[AuditJson | None, str]":
    """Give the audit, or else the cause of its failure."""
    from zelda.process import Command, execute
    from zelda.report.json.audit import AuditJson

    argv = [sys.executable, "-P", "-m", "zelda", "audit", "--json"]
    done = await execute(Command(argv, cwd=folder, timeout=_LONGEST_SECONDS))
    if not done.stdout:
        return None, f"Run `zelda audit` to see why. {done.stderr.strip()[-200:]}"
    if error := json.loads(done.stdout).get("error"):
        return None, f"{error['message']}."
    return AuditJson.model_validate_json(done.stdout), ""
