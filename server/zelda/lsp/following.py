"""A run in the editor, in plain LSP: its progress, a word at its end, and its result."""

import asyncio
import contextlib
import functools

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from zelda.analysis.planning import trials_to_settle
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.lsp.dialogue import EditorDialogue, offer
from zelda.lsp.progress import progress
from zelda.lsp.watcher import Watcher
from zelda.operations.resume import ResumeRequest, resume
from zelda.process import execute
from zelda.records.files import write_atomically
from zelda.records.results import Results
from zelda.report import effects, figures
from zelda.report.markdown import run_markdown
from zelda.report.rows import takes_trials
from zelda.report.text import counted, one_line
from zelda.runs.plan import Plan
from zelda.runs.status import read_run, request_cancel

_LOOK_SECONDS = 0.3
_SHOW = "Show result"


async def show_progress(watcher: Watcher, project: Project, id: str) -> None:
    """Until its worker is gone."""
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
        kind, text, more = await watcher.read(lambda: _ending(results, id))
    except ZeldaError:  # Someone has removed it.
        return
    text = f"{project.root.name}: " * (len(watcher.checker.projects) > 1) + text
    add = [f"Add {counted(more, 'trial')}"] if more else []
    try:
        with contextlib.suppress(JsonRpcException):
            pressed = await offer(server, kind, text, _SHOW, *add)
            if pressed == _SHOW:
                await show_result(server, results, id)
            elif pressed and more:
                where = Plan.load(results.run(id).plan).scheduler
                await take_up(watcher, project, ResumeRequest(id, more, scheduler=where))
    except ZeldaError as error:
        if error.code != Code.DECLINED:
            EditorDialogue(server).warn(f"{error.message}. {error.user_message}")


def _ending(results: Results, id: str) -> tuple[types.MessageType, str, int | None]:
    """With the trials of each suite that would probably settle a comparison."""
    run = read_run(results, id)
    text, kind = figures.headline(run), types.MessageType.Info
    if error := next((e.error for e in run.evaluations if e.error), None):
        text += f". {one_line(error.message, 300)}. {error.user_message}"
        kind = types.MessageType.Error
    elif len(run.comparisons) == 1 and run.status == "completed":
        text += f". {effects.in_brief(run.comparisons[0])}"
    elif any(evaluation.verdict in ("failed", "ungraded") for evaluation in run.evaluations):
        kind = types.MessageType.Warning
    closest = effects.closest_to_a_verdict(run) if takes_trials(run) else None
    return kind, text, trials_to_settle(closest, len(run.comparisons)) if closest else None


async def show_result(server: LanguageServer, results: Results, id: str) -> None:
    file = results.run(id).summary
    await asyncio.to_thread(
        lambda: write_atomically(file, run_markdown(read_run(results, id), results).encode())
    )
    shown = types.ShowDocumentParams(file.as_uri(), take_focus=True)
    await server.window_show_document_async(shown)


async def take_up(watcher: Watcher, project: Project, request: ResumeRequest) -> None:
    async with progress(watcher.server, "preparing the run"):
        dialogue = EditorDialogue(watcher.server, shows_cost=True)
        folder = await resume(project, request, dialogue, execute)
    await watcher.follow(project, folder.id)
