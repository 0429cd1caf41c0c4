"""A worker that is started before its run exists, so that its slow imports overlap the planning.

This module imports little, because it comes before the launcher's own imports.
"""

import os
import subprocess
import sys

from zelda.process import start_detached

# -P keeps the current folder off the import path.
WORKER = [sys.executable, "-P", "-m", "zelda.worker"]
Spare = subprocess.Popen[bytes]


def start_spare(*, cluster: bool) -> Spare:
    """It waits for its arguments on standard input, and ends with us if none come."""
    return start_detached(
        [*WORKER, "cluster" if cluster else "here"], env=os.environ, log=None, tethered=True
    )
