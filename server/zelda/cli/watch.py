"""Follow a run on the terminal to its end, say how it went, and give the exit code."""

import asyncio
import contextlib
import os
import signal
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from zelda.cli.output import console, print_json
from zelda.experiment.gates import Gates, missed_gates
from zelda.records.events import EventReader
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.report.json.results import RunJson
from zelda.report.terminal.blocks import plain, problem
from zelda.report.terminal.live import LiveView
from zelda.report.terminal.run import run_view
from zelda.runs.control import events_of, follow
from zelda.runs.rescue import results_moved
from zelda.runs.status import Run, read_run


@dataclass(frozen=True)
class RunOutputs:
    """This says what to print, write and check once a run is over."""

    as_json: bool = False
    gates: Gates = field(default_factory=Gates)
    junit: Path | None = None
    markdown: Path | None = None


async def watch(folder: RunFolder, outputs: RunOutputs, *, owns: bool = True) -> int:
    """For its owner, Ctrl-C or SIGTERM cancels the run. Closing the terminal does not."""
    results, reader = Results(folder.path.parent), EventReader(folder.events)
    reader.skip_to_last_start()
    task = asyncio.current_task()
    assert task
    with contextlib.suppress(NotImplementedError):
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    with LiveView(console(stderr=True), read_run(results, folder.id)) as view:
        view.note = "Ctrl-C stops the run." if owns else "Ctrl-C leaves the run going."
        while True:
            try:
                async for event in follow(folder, reader):
                    if event.type == "stage_started":
                        view.take_up(read_run(results, folder.id))
                    view.show(event)
                break
            except asyncio.CancelledError:
                if not owns or task.cancelling() > 1:
                    return 130
                folder.cancel_request.touch()
                view.note = "Stopping."
    console(stderr=True).print()
    if not folder.path.is_dir():
        raise results_moved(folder)
    return conclude(read_run(results, folder.id), results, outputs)


async def replay(run: Run, results: Results) -> None:
    """Show a run's events again. A terminal gets the pauses too, cut short."""
    terminal, before = console(stderr=True), None
    with LiveView(terminal, run, everything=True) as view:
        for event in events_of(results, run.folder, run.evaluations):
            moment = datetime.fromisoformat(event.timestamp)
            if terminal.is_terminal and before:
                await asyncio.sleep(min((moment - before).total_seconds() / 10, 0.2))
            view.show(event)
            before = moment


def conclude(run: Run, results: Results, outputs: RunOutputs) -> int:
    """Print and write the result of a run that is over, and give the exit code."""
    errors = console(stderr=True)
    if outputs.as_json:
        print_json(RunJson.of(run))
        for error in {e.error.message: e.error for e in run.evaluations if e.error}.values():
            errors.print(problem(error.as_json()))
    else:
        console().print(run_view(run, results))
    if os.environ.get("ZELDA_DEBUG") and run.folder.worker_log.exists():
        errors.print(plain(run.folder.worker_log.read_text("utf-8", errors="replace")), end="")
    _write_reports(run, outputs)
    if failed := [
        e.regrading_error for e in run.evaluations if e.regrading_error and e.run_id == run.id
    ]:
        errors.print(problem(failed[0].as_json()), "The earlier grades stand.")
        return 2
    if run.status in ("cancelled", "error"):
        return 130 if run.status == "cancelled" else 2
    compared = run.comparisons[-1:] if run.trim else run.comparisons  # The others were given up.
    reasons = missed_gates(outputs.gates, run.evaluations, compared)
    for reason in reasons:
        errors.print(plain(reason, "red"))
    return 1 if reasons else 0


def _write_reports(run: Run, outputs: RunOutputs) -> None:
    # The write is not atomic, because the file may be a pipe or one that CI has opened.
    if outputs.junit:
        from zelda.report.junit import run_junit

        outputs.junit.write_bytes(run_junit(run))
    if outputs.markdown:
        from zelda.report.markdown import run_summary_markdown

        outputs.markdown.write_bytes(run_summary_markdown(run).encode())
