"""Follow a run on the terminal to its end, say how it went, and give the exit code."""

import asyncio
import contextlib
import signal
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from zelda.analysis.summary import gate_rate
from zelda.cli.output import console, print_json
from zelda.records.events import EventReader
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.report.live import LiveView
from zelda.report.run_view import run_view
from zelda.report.shapes import run_json
from zelda.report.terminal import plain, problem
from zelda.runs.control import follow, history
from zelda.runs.status import Run, read_run


@dataclass(frozen=True)
class Ending:
    """What to do about a run once it is over."""

    as_json: bool = False
    fail_under: float | None = None
    junit: Path | None = None
    markdown: Path | None = None
    fail_if_worse: bool = False


async def watch(folder: RunFolder, ending: Ending, *, owns: bool = True) -> int:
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
                    view.show(event)
                break
            except asyncio.CancelledError:
                if not owns or task.cancelling() > 1:
                    return 130
                folder.cancel_request.touch()
                view.note = "Stopping."
    console(stderr=True).print()
    return conclude(read_run(results, folder.id), results, ending)


async def replay(run: Run, results: Results) -> None:
    """On a terminal, with the pauses cut short."""
    terminal, before = console(stderr=True), None
    with LiveView(terminal, run, everything=True) as view:
        for event in history(results, run.folder, run.evaluations):
            moment = datetime.fromisoformat(event.timestamp)
            if terminal.is_terminal and before:
                await asyncio.sleep(min((moment - before).total_seconds() / 10, 0.2))
            view.show(event)
            before = moment


def conclude(run: Run, results: Results, ending: Ending) -> int:
    errors = console(stderr=True)
    if ending.as_json:
        print_json(run_json(run))
        for error in {e.error.message: e.error for e in run.evaluations if e.error}.values():
            errors.print(problem(error.as_json()))
    else:
        console().print(run_view(run, results))
    _write_reports(run, ending)
    if failed := [
        e.regrading_error for e in run.evaluations if e.regrading_error and e.run_id == run.id
    ]:
        errors.print(problem(failed[0].as_json()), "The earlier grades stand.")
        return 2
    if run.status in ("cancelled", "error"):
        return 130 if run.status == "cancelled" else 2
    rate = gate_rate(run.evaluations)
    if ending.fail_under is not None and rate < ending.fail_under:
        errors.print(
            plain(f"{rate:.4g}% passed, which is under --fail-under {ending.fail_under:g}.", "red")
        )
        return 1
    if ending.fail_if_worse and not any(c.change and not c.piece for c in run.comparisons):
        errors.print(plain("Nothing was compared, so --fail-if-worse cannot pass.", "red"))
        return 1
    worse = any(c.verdict == "worse" and not c.piece for c in run.comparisons)
    return int(ending.fail_if_worse and worse)


def _write_reports(run: Run, ending: Ending) -> None:
    # Not atomically: the file may be a pipe, or one that CI has opened, as for a job's summary.
    if ending.junit:
        from zelda.report.junit import run_junit

        ending.junit.write_bytes(run_junit(run))
    if ending.markdown:
        from zelda.report.markdown import run_summary_markdown

        ending.markdown.write_bytes(run_summary_markdown(run).encode())
