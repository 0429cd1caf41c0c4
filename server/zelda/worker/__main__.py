"""`python -m zelda.worker RUN_FOLDER PROJECT_ROOT`"""

import asyncio
import os
import sys
from pathlib import Path

from filelock import FileLock

from zelda.records.files import write_atomically
from zelda.records.run_folder import RunFolder

# Readers take the lock for an instant, to see whether anyone holds it.
_LOCK_SECONDS = 2


def main() -> None:
    run, project_root = RunFolder(Path(sys.argv[1])), Path(sys.argv[2])
    with FileLock(run.worker_lock, timeout=_LOCK_SECONDS):
        write_atomically(run.worker_pid, str(os.getpid()).encode())
        # Only now: the launcher waits for the lock, and the agent SDK is slow to import.
        from zelda.worker.scheduler import carry_out

        asyncio.run(carry_out(run, project_root))


if __name__ == "__main__":
    main()
