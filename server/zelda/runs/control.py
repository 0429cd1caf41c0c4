"""Start a run's worker, see whether it lives, and follow it. All of it goes through files."""

import asyncio
import contextlib
import json
import os
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from zelda.errors import Code, ZeldaError
from zelda.process import start_detached
from zelda.records.evaluation import Evaluation
from zelda.records.events import Event, EventReader
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.runs.spare import WORKER, Spare

POLL_SECONDS = 0.05


@contextlib.contextmanager
def taking(run: RunFolder) -> Iterator[None]:
    """Held while a run is planned and until its worker lives, so that it never gets two."""
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(FileLock(run.launch_lock, timeout=0))
            with FileLock(run.worker_lock, timeout=0.5):  # A reader holds it for an instant.
                pass
        except Timeout:
            raise ZeldaError(
                Code.RUN_IN_PROGRESS,
                f"{run.id} is under way",
                f"`zelda show {run.id} --follow` follows it, and `zelda cancel {run.id}` stops it.",
            ) from None
        yield


async def start_worker(run: RunFolder, project_root: Path, spare: Spare | None = None) -> None:
    """Returns once the worker holds the run, so that from then on a free lock means its end."""
    arguments = [str(run.path), str(project_root)]
    if spare and spare.stdin and spare.poll() is None:
        worker = spare
        with spare.stdin as pipe:
            pipe.write(json.dumps(arguments).encode())
    else:
        worker = start_detached([*WORKER, *arguments], env=os.environ, log=run.worker_log)
    while not run.worker_pid.exists():
        if worker.poll() is not None and not run.worker_pid.exists():
            run.worker_pid.touch()
            raise worker_died(run)
        await asyncio.sleep(0.01)


def worker_lives(run: RunFolder) -> bool:
    """The system frees a lock however its holder ends, and no process id can be mistaken for it."""
    if not run.worker_pid.exists():
        return False
    try:
        with FileLock(run.worker_lock, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # A read-only copy of the results, such as a CI artefact.
        return False


def worker_died(run: RunFolder) -> ZeldaError:
    return ZeldaError(
        Code.WORKER_DIED,
        f"The worker of {run.id} ended before its work was done",
        f"`zelda resume {run.id}` does what is missing. {run.worker_log} may say why.",
    )


async def follow(run: RunFolder, reader: EventReader | None = None) -> AsyncIterator[Event]:
    """Every event from the first, until the worker is gone."""
    reader = reader or EventReader(run.events)
    while True:
        lives = worker_lives(run)  # Before reading, or the last events could be missed.
        for event in reader.read_new():
            yield event
        if not lives:
            return
        await asyncio.sleep(POLL_SECONDS)


def history(results: Results, run: RunFolder, evaluations: Sequence[Evaluation]) -> list[Event]:
    """The events of these evaluations, from this run and from those that carried them out."""
    ids = {evaluation.id for evaluation in evaluations}
    runs = {run.id} | {evaluation.run_id for evaluation in evaluations if evaluation.run_id}
    events = (event for id in runs for event in EventReader(results.run(id).events).read_new())
    return sorted((e for e in events if e.task_id in ids), key=lambda event: event.timestamp)
