"""Starts a run's worker, tells whether it is alive, and follows it, all through files."""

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
from zelda.runs.warm_worker import WORKER, WarmWorker

POLL_SECONDS = 0.05


@contextlib.contextmanager
def lock_run(run: RunFolder) -> Iterator[None]:
    """Locks a run while it is planned and until its worker is alive, so that it never gets two."""
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(FileLock(run.launch_lock, timeout=0))
            # The short wait is for readers, which hold this lock for an instant.
            with FileLock(run.worker_lock, timeout=0.5):
                pass
        except Timeout:
            raise ZeldaError(
                Code.RUN_IN_PROGRESS,
                f"{run.id} is under way",
                f"`zelda show {run.id} --follow` follows it, and `zelda cancel {run.id}` stops it.",
            ) from None
        yield


async def start_worker(
    run: RunFolder, project_root: Path, warm_worker: WarmWorker | None = None
) -> None:
    """Starts the worker and waits until it holds the run's lock.

    From then on, a free lock means that the worker has ended.
    """
    arguments = [str(run.path), str(project_root)]
    if warm_worker and warm_worker.stdin and warm_worker.poll() is None:
        worker = warm_worker
        with warm_worker.stdin as pipe:
            pipe.write(json.dumps(arguments).encode())
    else:
        worker = start_detached([*WORKER, *arguments], env=os.environ, log=run.worker_log)
    while not run.worker_pid.exists():
        if worker.poll() is not None and not run.worker_pid.exists():
            run.worker_pid.touch()
            raise worker_died(run)
        await asyncio.sleep(0.01)


def worker_lives(run: RunFolder) -> bool:
    """Tells whether a worker holds the run's lock.

    The system frees a lock however its holder ends, while a process id may be used again.
    """
    if not run.worker_pid.exists():
        return False
    try:
        with FileLock(run.worker_lock, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # The results may be a read-only copy, such as a CI artefact.
        return False


def worker_died(run: RunFolder) -> ZeldaError:
    return ZeldaError(
        Code.WORKER_DIED,
        f"The worker of {run.id} ended before its work was done",
        f"`zelda resume {run.id}` does what is missing. {run.worker_log} may say why.",
    )


async def follow(run: RunFolder, reader: EventReader | None = None) -> AsyncIterator[Event]:
    """Yields every event of the run from the first, until the worker is gone."""
    reader = reader or EventReader(run.events)
    while True:
        # This is asked before reading, or the last events could be missed.
        lives = worker_lives(run)
        for event in reader.read_new():
            yield event
        if not lives:
            return
        await asyncio.sleep(POLL_SECONDS)


def events_of(results: Results, run: RunFolder, evaluations: Sequence[Evaluation]) -> list[Event]:
    """Returns these evaluations' events, from this run and from the runs that carried them out."""
    ids = {evaluation.id for evaluation in evaluations}
    runs = {run.id} | {evaluation.run_id for evaluation in evaluations if evaluation.run_id}
    events = (event for id in runs for event in EventReader(results.run(id).events).read_new())
    return sorted((e for e in events if e.task_id in ids), key=lambda event: event.timestamp)
