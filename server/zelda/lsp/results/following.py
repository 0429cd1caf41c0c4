"""Show a run's progress, announce its end and open its result, all in plain LSP."""

import asyncio
import contextlib
import functools

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from zelda.commands.resume import ResumeRequest, resume
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.lsp.client import EditorDialogue, offer, progress
from zelda.lsp.results.watcher import Watcher
from zelda.process import execute
from zelda.records.files import write_atomically
from zelda.records.results import Results
from zelda.report.editor.button import Button
from zelda.report.editor.message import closing_message
from zelda.report.markdown import run_markdown
from zelda.runs.plan import Plan
from zelda.runs.status import read_run, request_cancel

_LOOK_SECONDS = 0.3
_SHOW = "Show result"
_KINDS = {
    "info": types.MessageType.Info,
    "warning": types.MessageType.Warning,
    "error": types.MessageType.Error,
}


async def show_progress(watcher: Watcher, project: Project, id: str) -> None:
    """Report a run's progress until its worker is gone."""
    cancel = functools.partial(request_cancel, Results(project.results_dir), id)
    async with progress(watcher.server, id, cancel, wanted=not watcher.has_views) as report:
        last = None
        while (entry := (await watcher.look(project)).entries.get(id)) and entry.row.progress:
            if last != (last := entry):
                report(f"{entry.row.progress} {entry.step}", entry.share_done)
            await asyncio.sleep(_LOOK_SECONDS)


async def announce(watcher: Watcher, project: Project, id: str) -> None:
    results, server = Results(project.results_dir), watcher.server
    try:
        message = await watcher.read(lambda: closing_message(read_run(results, id)))
    except ZeldaError:  # Someone has removed it.
        return
    kind, text, button = _KINDS[message.level], message.text, message.button
    if len(watcher.checker.projects) > 1:
        text = f"{project.root.name}: {text}"
    if button and button.action != "resume" and not watcher.has_views:
        button = None  # Plain LSP has no way to do the others.
    try:
        with contextlib.suppress(JsonRpcException):
            pressed = await offer(server, kind, text, *([button.title] if button else []), _SHOW)
            if pressed == _SHOW:
                await show_result(server, results, id)
            elif pressed and button:
                await _press(watcher, project, id, button)
    except ZeldaError as error:
        if watcher.has_views:  # The extension has a button for many remedies.
            watcher.tell("failed", **error.as_json())
        elif error.code != Code.DECLINED:
            EditorDialogue(server).warn(f"{error.message}. {error.user_message}")


async def _press(watcher: Watcher, project: Project, id: str, button: Button) -> None:
    if button.action != "resume":
        pressed = {"uri": project.root.as_uri(), **button.as_json()}
        watcher.server.protocol.notify("zelda/pressed", pressed)
        return
    plan = Results(project.results_dir).run(id).plan
    where = Plan.load(plan).scheduler if plan.exists() else None
    request = ResumeRequest(id, button.trials, budget_usd=button.budget_usd, scheduler=where)
    await resume_and_follow(watcher, project, request)


async def show_result(server: LanguageServer, results: Results, id: str) -> None:
    file = results.run(id).summary
    await asyncio.to_thread(
        lambda: write_atomically(file, run_markdown(read_run(results, id), results).encode())
    )
    shown = types.ShowDocumentParams(file.as_uri(), take_focus=True)
    await server.window_show_document_async(shown)


async def resume_and_follow(watcher: Watcher, project: Project, request: ResumeRequest) -> None:
    async with progress(watcher.server, "preparing the run"):
        dialogue = EditorDialogue(watcher.server, shows_cost=True)
        folder = await resume(project, request, dialogue, execute)
    await watcher.follow(project, folder.id)
