"""Follow a run on the terminal to its end, and give the exit code."""

import asyncio
import contextlib
import signal

from zelda.cli.output import console, print_json
from zelda.records.events import EventReader
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.report.live import LiveView
from zelda.report.run_view import run_view
from zelda.report.shapes import run_json
from zelda.report.terminal import problem
from zelda.runs.control import follow
from zelda.runs.status import read_run


async def watch(folder: RunFolder, *, as_json: bool) -> int:
    """Ctrl-C cancels the run, and so does a CI system's SIGTERM. Closing the terminal does not."""
    reader, progress = EventReader(folder.events), console(stderr=True)
    task = asyncio.current_task()
    assert task
    with contextlib.suppress(NotImplementedError):
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    with LiveView(progress) as view:
        while True:
            try:
                async for event in follow(folder, reader):
                    view.show(event)
                break
            except asyncio.CancelledError:
                folder.cancel_request.touch()
                view.announce("Stopping")
                if task.cancelling() > 1:
                    return 130

    results = Results(folder.path.parent)
    run = read_run(results, folder.id)
    if as_json:
        print_json(run_json(run))
        for error in {e.error.message: e.error for e in run.evaluations if e.error}.values():
            progress.print(problem(error.as_json()))
    else:
        progress.print()
        console().print(run_view(run, results))
    if run.status == "cancelled":
        return 130
    return 2 if run.status == "error" else 0
