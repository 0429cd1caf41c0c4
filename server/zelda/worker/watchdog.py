"""Ends what a worker started, when the worker is killed and cannot.

It waits for its standard input to close, which the system does however the worker ends.
"""

import contextlib
import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

from zelda.process import end_marked, start_detached

MARK = "ZELDA_WORKER"
_TIDY = b"All is tidy."


@contextlib.contextmanager
def guarded(log: Path | None, *then: str) -> Iterator[dict[str, str]]:
    """Gives the variable that marks a process as ours. `then` is a command for after their end."""
    argv = [sys.executable, "-P", "-m", __name__, mark := uuid.uuid4().hex, *then]
    guard = start_detached(argv, env=os.environ, log=log, tethered=True)
    try:
        yield {MARK: mark}
    except BaseException:
        assert guard.stdin
        guard.stdin.close()
        raise
    guard.communicate(_TIDY)


if __name__ == "__main__" and sys.stdin.buffer.read() != _TIDY:
    _, mark, *then = sys.argv
    end_marked(MARK, mark)
    if then:
        start_detached(then, env=os.environ, log=None)
