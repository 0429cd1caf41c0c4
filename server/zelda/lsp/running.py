"""The commands' arguments and results."""

import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, PositiveInt, ValidationError
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from zelda.config.discovery import is_file, suite_name
from zelda.config.models import Backend
from zelda.config.project import load_project, load_suites
from zelda.errors import Code, ZeldaError
from zelda.lsp.progress import EditorDialogue, report_run
from zelda.operations.doctor import diagnose
from zelda.operations.launch import RunRequest, launch
from zelda.process import execute
from zelda.records.files import Record
from zelda.records.results import Results
from zelda.report.shapes import run_json
from zelda.report.text import one_line
from zelda.runs.control import worker_lives
from zelda.runs.ids import find_id
from zelda.runs.status import cancel_and_wait, read_run

_followers: set[asyncio.Task[None]] = set()


class Argument(Record):
    # An argument that this version does not know must not be ignored: it could mean money.
    model_config = ConfigDict(extra="forbid", strict=True)

    uri: str
    suites: list[str] | None = None
    trials: PositiveInt | None = None
    against: str | None = None
    backend: Backend | None = None
    run_id: str | None = None

    @property
    def path(self) -> Path:
        if path := to_fs_path(self.uri):
            return Path(path)
        raise _mistake(f"uri is not a file: URI: {self.uri}")


def parse(arguments: Sequence[Any]) -> Argument:
    if len(arguments) != 1:
        raise _mistake(f"The command takes one object, and got {len(arguments)} arguments")
    try:
        return Argument.model_validate(arguments[0])
    except ValidationError as refused:
        first = refused.errors()[0]
        raise _mistake(
            f"{'.'.join(map(str, first['loc'])) or 'argument'}: {first['msg']}"
        ) from None


def _mistake(message: str) -> ZeldaError:
    remedy = "Pass one object, such as {uri: 'file:///project'}. docs/editor.md lists its keys."
    return ZeldaError(Code.INVALID_ARGUMENT, message, remedy)


async def detect_runtime(server: LanguageServer, argument: Argument) -> object:
    return (await diagnose(argument.path, execute)).as_json()


async def run(server: LanguageServer, argument: Argument) -> object:
    path = argument.path
    project = load_project(path)
    suites = argument.suites or ([str(path)] if suite_name(path) and is_file(path) else [])
    request = RunRequest(
        suites, project.root, argument.backend, trials=argument.trials, against=argument.against
    )
    folder = await launch(project, request, EditorDialogue(server), execute)
    follower = asyncio.create_task(report_run(server, folder))
    _followers.add(follower)
    follower.add_done_callback(_followers.discard)
    return {"runId": folder.id}


async def get_run(server: LanguageServer, argument: Argument) -> object:
    return run_json(await asyncio.to_thread(read_run, *_run_named(argument)))


async def cancel_run(server: LanguageServer, argument: Argument) -> object:
    return run_json(await cancel_and_wait(*_run_named(argument)))


def _run_named(argument: Argument) -> tuple[Results, str]:
    if argument.run_id is None:
        raise _mistake("runId is missing")
    results = Results(load_project(argument.path).results_dir)
    return results, find_id(results, argument.run_id, "run")


def describe_project(argument: Argument) -> object:
    project = load_project(argument.path)
    results = Results(project.results_dir)
    suites = []
    for name, file in project.suite_files().items():
        summary = "This suite has errors."
        with contextlib.suppress(ZeldaError):
            summary = one_line(load_suites(project, [str(file)])[0].prompt)
        suites.append({"name": name, "uri": file.as_uri(), "summary": summary})
    runs = [results.run(name) for name in sorted(results.names()) if name.startswith("RUN-")]
    return {
        "uri": project.root.as_uri(),
        "name": project.root.name,
        "suites": suites,
        "activeRuns": [run.id for run in runs if worker_lives(run)],
    }
