"""`python -m zelda.worker RUN_FOLDER PROJECT_ROOT`. A spare gets the two on standard input."""

import asyncio
import gc
import importlib
import json
import os
import sys
from pathlib import Path

from filelock import FileLock

from zelda.records.files import write_atomically
from zelda.records.run_folder import RunFolder
from zelda.worker.guard import guarded

# Readers take the lock for an instant, to see whether anyone holds it.
_LOCK_SECONDS = 2


def main() -> None:
    gc.disable()  # Imports make many objects and no garbage.
    if not (arguments := sys.argv[1:] or _wait_as_a_spare()):
        return
    run, project_root = RunFolder(Path(arguments[0])), Path(arguments[1])
    with run.worker_log.open("ab") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    with FileLock(run.worker_lock, timeout=_LOCK_SECONDS):
        write_atomically(run.worker_pid, str(os.getpid()).encode())
        with guarded(run.worker_log) as mark:
            os.environ.update(mark)

            # Only now: the launcher waits for the lock, and the agent SDK is slow to import.
            from zelda.worker.work import carry_out

            gc.freeze()
            gc.enable()
            asyncio.run(carry_out(run, project_root))


def _wait_as_a_spare() -> list[str]:
    importlib.import_module("zelda.worker.work")
    arguments: list[str] = json.loads(sys.stdin.buffer.read() or "[]")
    return arguments


if __name__ == "__main__":
    main()
