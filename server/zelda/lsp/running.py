"""The `zelda.server.*` commands, which any client can rely on."""

import asyncio
from pathlib import Path

from zelda.config.discovery import is_file, suite_name
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.lsp.arguments import Argument, mistake
from zelda.lsp.buffers import OpenFiles
from zelda.lsp.dialogue import EditorDialogue
from zelda.lsp.following import show_result
from zelda.lsp.progress import progress
from zelda.lsp.session import Session
from zelda.operations.demo import as_in_the_demo
from zelda.operations.doctor import diagnose
from zelda.operations.launch import RunRequest, launch
from zelda.operations.open_setup import is_saved
from zelda.process import execute
from zelda.records.results import Results
from zelda.report.shapes import run_json
from zelda.runs.ids import find_id
from zelda.runs.status import cancel_and_wait, read_run
from zelda.workspace.on_disk import repository_root


async def detect_runtime(session: Session, argument: Argument) -> object:
    return (await diagnose(argument.path, execute)).as_json()


async def run(session: Session, argument: Argument) -> object:
    if argument.against and argument.ablate is not None:
        raise mistake("against and ablate are two experiments, and a run is one")
    path, project = argument.path, argument.project
    dialogue = EditorDialogue(session.server, shows_cost=argument.confirm)
    if not session.watcher.has_views:  # The extension has saved all but the tabs of removed files.
        await _require_saved_files(session, project, dialogue)
    request = RunRequest(
        argument.suites or ([str(path)] if suite_name(path) and is_file(path) else []),
        project.root,
        argument.backend,
        trials=argument.trials,
        against=argument.against,
        ablate=argument.ablate,
        scheduler=session.scheduler_for(project),
    )
    return {"runId": await start(session, project, request, dialogue)}


async def start(
    session: Session, project: Project, request: RunRequest, dialogue: EditorDialogue
) -> str:
    if project.root in session.demos:
        request = as_in_the_demo(request, project.root)
    async with progress(session.server, "preparing the run"):
        folder = await launch(project, request, dialogue, execute)
    await session.watcher.follow(project, folder.id)
    return folder.id


async def _require_saved_files(
    session: Session, project: Project, dialogue: EditorDialogue
) -> None:
    """A run copies the files on disk, so an unsaved edit would silently go untested."""
    files, root = OpenFiles(session.server), repository_root(project)
    inside: list[Path] = [path for path in files if path.resolve().is_relative_to(root)]
    unsaved = [path.name for path in inside if not is_saved(path, files.text(path))]
    question = f"Run without your unsaved edits?\nThey are in {', '.join(unsaved)}."
    if unsaved and await dialogue.ask(question) is False:
        raise ZeldaError(Code.DECLINED, "Nothing was run", "Save your files, and run again.")


async def get_run(session: Session, argument: Argument) -> object:
    results, id = _run_named(argument)
    return await asyncio.to_thread(lambda: run_json(read_run(results, id)))


async def show_run(session: Session, argument: Argument) -> None:
    await show_result(session.server, *_run_named(argument))


async def cancel_run(session: Session, argument: Argument) -> object:
    return await asyncio.to_thread(run_json, await cancel_and_wait(*_run_named(argument)))


def _run_named(argument: Argument) -> tuple[Results, str]:
    if argument.run_id is None:
        raise mistake("runId is missing")
    results = argument.results
    return results, find_id(results, argument.run_id, "run")
