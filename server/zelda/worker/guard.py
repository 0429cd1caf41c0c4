"""Puts a worker's processes under a watchdog."""

import contextlib
import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

from zelda.process import start_detached
from zelda.worker import watchdog

_MARK = "ZELDA_WORKER"


@contextlib.contextmanager
def under_watchdog(log: Path | None, *then: str) -> Iterator[dict[str, str]]:
    """Yields the variable that marks a process as ours.

    If the worker is killed, the watchdog ends those processes and runs the command `then`.
    """
    argv = [sys.executable, "-P", "-m", watchdog.__name__, _MARK, value := uuid.uuid4().hex, *then]
    guard = start_detached(argv, env=os.environ, log=log, tethered=True)
    assert guard.stdin
    with guard.stdin:  # An exception closes it unwritten, as a kill would.
        yield {_MARK: value}
        guard.communicate(b"All is tidy.")
