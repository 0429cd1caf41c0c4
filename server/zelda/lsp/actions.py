"""The extension's requests that do what a `zelda` command does."""

import sys

from zelda.config.project import load_project
from zelda.lsp.arguments import Request
from zelda.lsp.dialogue import EditorDialogue
from zelda.lsp.following import take_up
from zelda.lsp.running import start
from zelda.lsp.session import Session
from zelda.operations.apply import apply as apply_changes
from zelda.operations.demo import make_demo
from zelda.operations.init import initialise
from zelda.operations.launch import RunRequest
from zelda.operations.new import blank_suite, suite_from_commit
from zelda.operations.rescore import rescore as grade_again
from zelda.operations.resume import ResumeRequest
from zelda.operations.suggest import suggest
from zelda.process import execute
from zelda.report.details import ignored_work
from zelda.report.text import counted, one_line
from zelda.workspace.patch import read_patch


async def program(session: Session, request: Request) -> list[str]:
    """The `zelda` command of this installation, for what needs a terminal."""
    return [sys.executable, "-P", "-m", "zelda"]


async def init(session: Session, request: Request) -> object:
    written = initialise(request.path, force=False)
    session.checker.adopt(request.path)
    return [{"uri": one.file.as_uri(), "action": one.action} for one in written]


async def commits(session: Session, request: Request) -> object:
    return [
        {
            "commit": one.commit,
            "label": one_line(one.subject),
            "description": f"{one.commit[:10]} · {one.date} · {counted(one.lines, 'line')}",
        }
        for one in await suggest(request.project, execute)
    ]


async def new(session: Session, request: Request) -> object:
    if request.commit is None:
        draft = blank_suite(request.project, request.name or "")
    else:
        draft = await suite_from_commit(request.project, request.commit, request.name, execute)
    for warning in draft.warnings:
        EditorDialogue(session.server).warn(f"{warning.message}. {warning.user_message}")
    return {"name": draft.name, "uri": draft.file.as_uri()}


async def apply(session: Session, request: Request) -> object:
    evaluation, patch = await apply_changes(
        request.project, request.id or "", execute, dry_run=request.dry_run
    )
    files = [f"{change.change}: {one_line(change.path)}" for change in read_patch(patch)]
    return {"files": files, "notes": ignored_work(evaluation)}


async def resume(session: Session, request: Request) -> None:
    project = request.project
    wish = ResumeRequest(request.id or "", request.trials, scheduler=session.scheduler_for(project))
    await take_up(session.watcher, project, wish)


async def rescore(session: Session, request: Request) -> None:
    project, dialogue = request.project, EditorDialogue(session.server)
    folder = await grade_again(project, request.id or "", None, dialogue, execute)
    await session.watcher.follow(project, folder.id)


async def demo(session: Session, request: Request) -> object:
    project = load_project(await make_demo(execute))
    session.demos.add(project.root)
    session.checker.adopt(project.root)
    await start(session, project, RunRequest(against="HEAD"), EditorDialogue(session.server))
    return {"uri": (project.root / "CLAUDE.md").as_uri()}
