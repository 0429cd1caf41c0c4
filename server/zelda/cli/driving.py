"""What the commands that start a worker have in common."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from zelda.cli.dialogue import TerminalDialogue
from zelda.cli.output import console, print_json
from zelda.cli.watch import Ending, watch
from zelda.config.project import Project, load_project
from zelda.errors import Code, ZeldaError
from zelda.operations.dialogue import Dialogue
from zelda.operations.launch import RunRequest, launch, propose
from zelda.process import execute
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.report.shapes import run_json
from zelda.report.terminal import grid, plain, stack
from zelda.report.text import counted
from zelda.runs.spare import Spare
from zelda.runs.status import read_run

Start = Callable[[Project, Dialogue], Awaitable[RunFolder]]


def drive(
    start: Start, ending: Ending, *, yes: bool, detach: bool = False, folder: Path | None = None
) -> int:
    if detach and ending != Ending(ending.as_json):
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            "--detach returns before there is anything to gate or to write",
            "Leave it out, or leave out the gates, --junit and --markdown.",
        )
    for file in filter(None, [ending.junit, ending.markdown]):  # Fail now, not after the run.
        file.parent.mkdir(parents=True, exist_ok=True)
        is_new = not os.path.lexists(file)
        file.open("ab").close()
        if is_new:  # A run that is refused must not leave an empty report.
            file.unlink()

    async def go() -> int:
        run = await start(load_project(folder or Path.cwd()), TerminalDialogue(yes=yes))
        if not detach:
            return await watch(run, ending)
        planned = read_run(Results(run.path.parent), run.id)
        if ending.as_json:
            print_json(run_json(planned))
        else:
            size = counted(len(planned.evaluations), "evaluation")
            console().print(
                f"{run.id} has started, with {size}. `zelda show {run.id} --follow` follows it."
            )
        return 0

    return asyncio.run(go())


def drive_run(
    request: RunRequest,
    ending: Ending,
    *,
    yes: bool,
    detach: bool = False,
    folder: Path | None = None,
    spare: Spare | None = None,
) -> int:
    if not request.dry_run:
        return drive(
            lambda project, dialogue: launch(project, request, dialogue, execute, spare),
            ending,
            yes=yes,
            detach=detach,
            folder=folder,
        )
    project, dialogue = load_project(Path.cwd()), TerminalDialogue(yes=yes)
    outlook = asyncio.run(propose(project, request, dialogue, execute)).outlook
    if ending.as_json:
        print_json(outlook.as_json())
    else:
        plan = grid(
            [list(map(str, row)) for row in outlook.rows()],
            ["suite", "variant", "backend", "trials"],
            right=[3],
        )
        said = [
            *outlook.sentences(),
            outlook.key_source,
            "This was a dry run: nothing was started.",
        ]
        console().print(stack(plan, plain("\n".join(said))))
    return 0
