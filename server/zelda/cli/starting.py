"""Start a run for a command, and then follow it or leave it going."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from zelda.cli.dialogue import TerminalDialogue
from zelda.cli.output import console, print_json, print_next
from zelda.cli.watch import RunOutputs, watch
from zelda.commands.dialogue import Dialogue
from zelda.commands.run import RunRequest, dry_run, launch
from zelda.config.project import Project, load_project
from zelda.errors import Code, ZeldaError
from zelda.process import execute
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.report.json.results import RunJson, UnchangedJson
from zelda.report.terminal.blocks import grid, plain, stack
from zelda.report.text import counted
from zelda.runs.status import read_run
from zelda.runs.warm_worker import WarmWorker

RunStarter = Callable[[Project, Dialogue], Awaitable[RunFolder]]


def start_run(
    start: RunStarter,
    outputs: RunOutputs,
    *,
    yes: bool,
    detach: bool = False,
    folder: Path | None = None,
) -> int:
    """Call `start`, follow its run unless that is detached, and give the exit code."""
    if detach and outputs != RunOutputs(outputs.as_json):
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            "--detach returns before there is anything to gate or to write",
            "Leave it out, or leave out the gates, --junit and --markdown.",
        )
    for file in filter(None, [outputs.junit, outputs.markdown]):  # Fail now, not after the run.
        file.parent.mkdir(parents=True, exist_ok=True)
        is_new = not os.path.lexists(file)
        file.open("ab").close()
        if is_new:  # A run that is refused must not leave an empty report.
            file.unlink()

    async def start_and_follow() -> int:
        run = await start(load_project(folder or Path.cwd()), TerminalDialogue(yes=yes))
        if not detach:
            return await watch(run, outputs)
        planned = read_run(Results(run.path.parent), run.id)
        if outputs.as_json:
            print_json(RunJson.of(planned))
        else:
            size = counted(len(planned.evaluations), "evaluation")
            if planned.trim:
                size += " so far"
            console().print(f"{run.id} has started, with {size}.")
            print_next("Follow the run to its end.", f"zelda show {run.id} --follow")
        return 0

    return asyncio.run(start_and_follow())


def start_new_run(
    request: RunRequest,
    outputs: RunOutputs,
    *,
    yes: bool,
    detach: bool = False,
    folder: Path | None = None,
    warm_worker: WarmWorker | None = None,
) -> int:
    """Do the same for a new run, or only print its plan if it is a dry run."""
    if not request.dry_run:
        return start_run(
            lambda project, dialogue: launch(project, request, dialogue, execute, warm_worker),
            outputs,
            yes=yes,
            detach=detach,
            folder=folder,
        )
    project, dialogue = load_project(Path.cwd()), TerminalDialogue(yes=yes)
    estimate = asyncio.run(dry_run(project, request, dialogue, execute)).estimate
    if outputs.as_json:
        print_json(estimate.dry_run_json())
    else:
        plan = grid(
            [list(map(str, row)) for row in estimate.rows()],
            ["suite", "variant", "backend", "trials"],
            right=[3],
        )
        said = [
            *estimate.sentences(),
            estimate.key_source,
            "This was a dry run: nothing was started.",
        ]
        console().print(stack(plan, plain("\n".join(said))))
        print_next("To start it, give the same command without --dry-run.")
    return 0


def report_unchanged(reason: str, outputs: RunOutputs) -> int:
    """Say that `--if-changed` ran nothing, also in the files that a later CI step will read."""
    from zelda.report.markdown import escaped

    files = [
        (outputs.junit, '<?xml version="1.0" encoding="utf-8"?>\n<testsuites tests="0" />\n'),
        (outputs.markdown, f"{escaped(reason)}\n"),
    ]
    for file, text in files:
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
    if outputs.as_json:
        print_json(UnchangedJson(unchanged=True, reason=reason, evaluations=[], comparisons=[]))
    else:
        console().print(plain(reason))
    return 0
