"""A small real project to try Zelda on, without a key."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

DEMO_PROJECT = Path(__file__).with_name("demo_project")
SCRIPT = "script.yaml"


def copy_demo() -> Path:
    """The copy is the user's to keep: its results are the point."""
    folder = Path(tempfile.mkdtemp(prefix="zelda-demo-"))
    shutil.copytree(
        DEMO_PROJECT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
    )
    if not shutil.which("python3"):  # Its tests need one, and ours is there.
        os.environ["PATH"] = os.pathsep.join(
            [*os.get_exec_path(), str(Path(sys.executable).parent)]
        )
    return folder
