"""Do for the extension what a `zelda` command does in a terminal."""

import asyncio
import sys
from typing import Annotated

from pydantic import Field

from zelda.commands.apply import apply as apply_changes
from zelda.commands.apply_trim import apply_trim, trim_named
from zelda.commands.authoring.demo import make_demo
from zelda.commands.authoring.init import initialise
from zelda.commands.authoring.new import blank_suite, suite_from_commit
from zelda.commands.authoring.suggest import suggest
from zelda.commands.rescore import rescore as grade_again
from zelda.commands.resume import ResumeRequest
from zelda.commands.run import RunRequest
from zelda.config.project import load_project
from zelda.lsp.client import EditorDialogue
from zelda.lsp.requests.commands import start_run
from zelda.lsp.requests.params import (
    Params,
    ProjectParams,
    ResultParams,
)
from zelda.lsp.results.following import resume_and_follow
from zelda.lsp.state import ServerState
from zelda.process import execute
from zelda.records.files import Record
from zelda.report.details import ignored_work
from zelda.report.text import counted, one_line
from zelda.workspace.patch import read_patch


class NewSuiteParams(ProjectParams):
    """These parameters describe a new suite."""

    name: str | None = Field(
        default=None, description="The suite's name. A commit's subject gives one."
    )
    commit: str | None = Field(
        default=None, description="The fix to draft it from. Without one, the suite is blank."
    )


class ApplyParams(ResultParams):
    """These parameters name the evaluation or the trim whose changes to apply."""

    dry_run: bool = Field(default=False, description="Only say what would change.")
    mark_conflicts: bool = Field(default=False, description="Write conflict markers if need be.")


class ResumeParams(ResultParams):
    """These parameters name the run to continue."""

    trials: int = Field(default=0, description="How many trials of each suite to add.")


class InitialisedFile(Record):
    """This file of a new project was written or kept."""

    uri: str = Field(description="The file.")
    action: str = Field(description="`Created`, `Replaced`, `Updated` or `Kept`.")


class CommitChoice(Record):
    """This commit is offered as the source of a suite."""

    commit: str = Field(description="The commit's id.")
    label: str = Field(description="Its subject.")
    description: str = Field(description="Its short id, date and size.")


class CreatedSuite(Record):
    """This suite has been written."""

    name: str = Field(description="The suite's name.")
    uri: str = Field(description="Its file.")


class AppliedChanges(Record):
    """This describes an evaluation's changes in words."""

    files: list[str] = Field(description="One line for each changed file.")
    notes: list[str] = Field(description="What the changes leave out.")
    conflicts: list[str] = Field(description="The URIs of the files that get conflict markers.")


class StartedDemo(Record):
    """The demo's run has started."""

    uri: str = Field(description="The demo project's CLAUDE.md.")


async def program(state: ServerState, params: Params) -> Annotated[list[str], Field(min_length=1)]:
    """Give the `zelda` command of this installation, for what needs a terminal."""
    return [sys.executable, "-P", "-m", "zelda"]


async def init(state: ServerState, params: ProjectParams) -> list[InitialisedFile]:
    written = initialise(params.path, force=False)
    state.checker.adopt(params.path)
    return [InitialisedFile(uri=one.file.as_uri(), action=one.action) for one in written]


async def commits(state: ServerState, params: ProjectParams) -> list[CommitChoice]:
    return [
        CommitChoice(
            commit=one.commit,
            label=one_line(one.subject),
            description=f"{one.commit[:10]} · {one.date} · {counted(one.lines, 'line')}",
        )
        for one in await suggest(params.project, execute)
    ]


async def new(state: ServerState, params: NewSuiteParams) -> CreatedSuite:
    if params.commit is None:
        draft = blank_suite(params.project, params.name or "")
    else:
        draft = await suite_from_commit(params.project, params.commit, params.name, execute)
    for warning in draft.warnings:
        EditorDialogue(state.server).warn(f"{warning.message}. {warning.user_message}")
    return CreatedSuite(name=draft.name, uri=draft.file.as_uri())


async def apply(state: ServerState, params: ApplyParams) -> AppliedChanges:
    project = params.project
    notes: list[str] = []
    conflicts: list[str] = []
    if run := await asyncio.to_thread(trim_named, project, params.id):
        patch = await apply_trim(project, run, execute, dry_run=params.dry_run)
    else:
        applied = await apply_changes(
            project,
            params.id,
            execute,
            dry_run=params.dry_run,
            mark_conflicts=params.mark_conflicts,
        )
        patch, notes = applied.patch, ignored_work(applied.evaluation)
        conflicts = [file.as_uri() for file in applied.conflicts]
    files = [f"{change.change}: {one_line(change.path)}" for change in read_patch(patch)]
    return AppliedChanges(files=files, notes=notes, conflicts=conflicts)


async def resume(state: ServerState, params: ResumeParams) -> None:
    project = params.project
    request = ResumeRequest(params.id, params.trials, scheduler=state.scheduler_for(project))
    await resume_and_follow(state.watcher, project, request)


async def rescore(state: ServerState, params: ResultParams) -> None:
    project, dialogue = params.project, EditorDialogue(state.server, shows_cost=True)
    folder = await grade_again(project, params.id, None, dialogue, execute)
    await state.watcher.follow(project, folder.id)


async def demo(state: ServerState, params: Params) -> StartedDemo:
    project = load_project(await make_demo(execute))
    state.checker.adopt(project.root)
    await start_run(state, project, RunRequest(against="HEAD"), EditorDialogue(state.server))
    return StartedDemo(uri=(project.root / "CLAUDE.md").as_uri())
