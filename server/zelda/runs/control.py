"""Start a run's worker, see whether it lives, and follow it. All of it goes through files."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from filelock import FileLock, Timeout

from zelda.errors import Code, ZeldaError
from zelda.process import start_detached
from zelda.records.events import Event, EventReader
from zelda.records.run_folder import RunFolder

POLL_SECONDS = 0.05


async def start_worker(run: RunFolder, project_root: Path) -> None:
    """Returns once the worker holds the run, so that from then on a free lock means its end."""
    # -P keeps the current folder off the import path.
    argv = [sys.executable, "-P", "-m", "zelda.worker", str(run.path), str(project_root)]
    worker = start_detached(argv, env=os.environ, log=run.worker_log)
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
        f"Run the suite again. {run.worker_log} may say why.",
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
