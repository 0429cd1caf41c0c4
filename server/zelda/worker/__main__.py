"""`python -m zelda.worker RUN_FOLDER PROJECT_ROOT` carries out a run.

A warm worker is started with `cluster` or with the launcher's folder instead, and reads those two
arguments from standard input once the run exists.
"""

import asyncio
import contextlib
import gc
import json
import os
import sys
from pathlib import Path

from filelock import FileLock

from zelda.errors import Code, ZeldaError
from zelda.records.files import write_atomically
from zelda.records.run_folder import RunFolder
from zelda.worker.guard import under_watchdog

# Readers take the lock for an instant, to see whether anyone holds it.
_LOCK_SECONDS = 2


def main() -> None:
    gc.disable()  # It stays off until the imports are done.
    if not (arguments := sys.argv[1:] if sys.argv[2:] else _await_arguments(sys.argv[1])):
        return
    run, project_root = RunFolder(Path(arguments[0])), Path(arguments[1])
    with run.worker_log.open("ab") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    with FileLock(run.worker_lock, timeout=_LOCK_SECONDS):
        write_atomically(run.worker_pid, str(os.getpid()).encode())
        with under_watchdog(run.worker_log) as mark:
            os.environ.update(mark)

            # This slow import comes last, because the launcher waits for the lock.
            from zelda.worker.lifecycle import execute_run

            asyncio.run(execute_run(run, project_root))


def _await_arguments(place: str) -> list[str]:
    from zelda.worker.lifecycle import load_evaluator

    if place == "cluster":
        load_evaluator(cluster=True)
    else:
        with contextlib.suppress(ZeldaError):  # The launcher reports a fault in the project.
            load_evaluator(cluster=False, agents=[_likely_agent(Path(place))])
    arguments: list[str] = json.loads(sys.stdin.buffer.read() or "[]")
    return arguments


def _likely_agent(folder: Path) -> str | None:
    """Reads the project's agent without checking the file, which would take longer."""
    from zelda.config.discovery import find_project_file
    from zelda.config.loading import load_document

    file = find_project_file(folder)
    node = load_document(file, Code.CONFIG_PARSE_FAILED).get("execution", "agent") if file else None
    return str(node.value) if node else None


if __name__ == "__main__":
    main()
