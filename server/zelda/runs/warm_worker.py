"""Starts a worker before its run exists, so that its slow imports overlap the planning.

This module imports little, because it is loaded before the launcher's own imports.
"""

import os
import subprocess
import sys
from pathlib import Path

from zelda.process import start_detached

# -P keeps the current folder off the import path.
WORKER = [sys.executable, "-P", "-m", "zelda.worker"]
WarmWorker = subprocess.Popen[bytes]


def start_warm_worker(*, cluster: bool) -> WarmWorker:
    """Starts a worker that awaits its arguments on standard input.

    If none come, it ends together with this process.
    """
    place = "cluster" if cluster else str(Path.cwd())
    return start_detached([*WORKER, place], env=os.environ, log=None, tethered=True)
