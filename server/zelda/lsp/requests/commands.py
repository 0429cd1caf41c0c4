"""Answer the `zelda.server.*` commands, which any client can rely on."""

import asyncio
from dataclasses import replace
from pathlib import Path

from pydantic import Field, PositiveInt

from zelda.commands.authoring.demo import with_demo_defaults
from zelda.commands.doctor import diagnose
from zelda.commands.open_setup import is_saved, latest_edit, todays_setup
from zelda.commands.run import RunRequest, launch
from zelda.config.discovery import is_file, repository_root, suite_name
from zelda.config.models import Backend, Effort
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.experiment.trim.candidates import TrimScope
from zelda.lsp.buffers import OpenFiles
from zelda.lsp.client import EditorDialogue, progress
from zelda.lsp.requests.params import (
    CommandParams,
    invalid_argument,
)
from zelda.lsp.results.following import show_result
from zelda.lsp.state import ServerState
from zelda.process import execute
from zelda.records.results import Results
from zelda.report.json.base import PublicJson
from zelda.report.json.commands import DoctorJson
from zelda.report.json.results import RunJson
from zelda.runs.ids import find_id
from zelda.runs.status import cancel_and_wait, read_run


class RunParams(CommandParams):
    """These parameters say what to run."""

    suites: list[str] | None = Field(
        default=None, description="The suites. Without any, the one that `uri` names, or else all."
    )
    trials: PositiveInt | None = Field(
        default=None, description="How many trials of each suite to run."
    )
    against: str | None = Field(
        default=None,
        description="Compare with the set-up at this git ref, with `none`, or with `model:NAME`, "
        "`effort:LEVEL`, `version:NUMBER` or `agent:NAME`.",
    )
    model: str | None = Field(default=None, description="Use this model, whatever the files say.")
    effort: Effort | None = Field(
        default=None, description="Use this effort, whatever the files say."
    )
    ablate: list[str] | None = Field(
        default=None, description="Leave out each of these pieces in turn. An empty list means all."
    )
    trim: list[str] | None = Field(
        default=None, description="Trim these pieces or files. An empty list means all."
    )
    confirm: bool = Field(
        default=False, description="Show the cost, and ask before more than one evaluation."
    )
    backend: Backend | None = Field(
        default=None, description="Use this backend, whatever the files say."
    )


class RunIdParams(CommandParams):
    """These parameters name a run."""

    run_id: str = Field(description="A run's id, a unique start of one, or `latest`.")


class StartedRunJson(PublicJson):
    """`zelda.server.run` answers as soon as the run starts."""

    run_id: str = Field(description="The new run's id.")


async def detect_runtime(state: ServerState, params: CommandParams) -> DoctorJson:
    return DoctorJson.of(await diagnose(params.path, execute))


async def run(state: ServerState, params: RunParams) -> StartedRunJson:
    if params.against and params.ablate is not None:
        raise invalid_argument("against and ablate are two experiments, and a run is one")
    if params.trim is not None and (params.against or params.ablate is not None):
        raise invalid_argument("trim is an experiment of its own, without against or ablate")
    path, project = params.path, params.project
    dialogue = EditorDialogue(state.server, shows_cost=params.confirm or state.watcher.has_views)
    if not state.watcher.has_views:  # The extension has saved all but the tabs of removed files.
        await _require_saved_files(state, project, dialogue)
    request = RunRequest(
        params.suites or ([str(path)] if suite_name(path) and is_file(path) else []),
        project.root,
        params.backend,
        trials=params.trials,
        against=params.against,
        model=params.model,
        effort=params.effort,
        ablate=params.ablate,
        trim=None if params.trim is None else TrimScope(params.trim),
        scheduler=state.scheduler_for(project),
    )
    if state.watcher.has_views and params.against == "HEAD":
        request = await _with_the_latest_edit(request, project, dialogue)
    return StartedRunJson(run_id=await start_run(state, project, request, dialogue))


async def _with_the_latest_edit(
    request: RunRequest, project: Project, dialogue: EditorDialogue
) -> RunRequest:
    """Where the edit has been committed, compare with a commit that lacks it, and say so."""
    edit = await latest_edit(project, await todays_setup(project, execute), execute)
    if edit and edit.against != "HEAD":
        dialogue.notice(f"The set-up is committed, so this tests {edit.name}.")
        return replace(request, against=edit.against)
    return replace(request, if_changed=True)


async def start_run(
    state: ServerState, project: Project, request: RunRequest, dialogue: EditorDialogue
) -> str:
    if project.is_demo:
        request = with_demo_defaults(request, project.root)
    async with progress(state.server, "preparing the run"):
        folder = await launch(project, request, dialogue, execute)
    await state.watcher.follow(project, folder.id)
    return folder.id


async def _require_saved_files(
    state: ServerState, project: Project, dialogue: EditorDialogue
) -> None:
    """A run copies the files on disk, so an unsaved edit would silently go untested."""
    files, root = OpenFiles(state.server), repository_root(project.root.resolve())
    inside: list[Path] = [path for path in files if path.resolve().is_relative_to(root)]
    unsaved = [path.name for path in inside if not is_saved(path, files.text(path))]
    question = f"Run without your unsaved edits?\nThey are in {', '.join(unsaved)}."
    if unsaved and await dialogue.ask(question) is False:
        raise ZeldaError(Code.DECLINED, "Nothing was run", "Save your files, and run again.")


async def get_run(state: ServerState, params: RunIdParams) -> RunJson:
    results, id = _run_named(params)
    return await asyncio.to_thread(lambda: RunJson.of(read_run(results, id)))


async def show_run(state: ServerState, params: RunIdParams) -> None:
    await show_result(state.server, *_run_named(params))


async def cancel_run(state: ServerState, params: RunIdParams) -> RunJson:
    return await asyncio.to_thread(RunJson.of, await cancel_and_wait(*_run_named(params)))


def _run_named(params: RunIdParams) -> tuple[Results, str]:
    results = Results(params.project.results_dir)
    return results, find_id(results, params.run_id, "run")
