"""`python -m zelda.worker RUN_FOLDER PROJECT_ROOT`.

A spare is started with `here` or `cluster`, and gets the two on standard input.
"""

import asyncio
import gc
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
    gc.disable()  # Until the imports are done.
    if not (arguments := sys.argv[1:] if sys.argv[2:] else _wait_as_a_spare(sys.argv[1])):
        return
    run, project_root = RunFolder(Path(arguments[0])), Path(arguments[1])
    with run.worker_log.open("ab") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    with FileLock(run.worker_lock, timeout=_LOCK_SECONDS):
        write_atomically(run.worker_pid, str(os.getpid()).encode())
        with guarded(run.worker_log) as mark:
            os.environ.update(mark)

            # Only now: the launcher waits for the lock, and imports are slow.
            from zelda.worker.work import carry_out

            asyncio.run(carry_out(run, project_root))


def _wait_as_a_spare(kind: str) -> list[str]:
    from zelda.worker.work import place_for

    place_for(cluster=kind == "cluster")
    arguments: list[str] = json.loads(sys.stdin.buffer.read() or "[]")
    return arguments


if __name__ == "__main__":
    main()
