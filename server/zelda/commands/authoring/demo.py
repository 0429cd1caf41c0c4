"""Creates a small real project on which to try Zelda without a key."""

import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from zelda.commands.run import RunRequest
from zelda.config.project import DEMO_MARK
from zelda.git import Store
from zelda.process import Executor

DEMO_PROJECT = Path(__file__).with_name("demo_project")
SCRIPT = "script.yaml"
# These are enough for a verdict on the script's saving, also on a busy machine.
_TRIALS = 5
BEFORE = "Study every file in the project before you change anything."
AFTER = "Prices and discounts are in `total`, in basket.py. Start there."


def with_demo_defaults(request: RunRequest, folder: Path) -> RunRequest:
    if not shutil.which("python3"):  # The demo's tests need a Python, so they get ours.
        os.environ["PATH"] = os.pathsep.join(
            [*os.get_exec_path(), str(Path(sys.executable).parent)]
        )
    compares = request.against or request.ablate is not None
    trials = request.trials or (_TRIALS if compares else None)
    return replace(request, script=folder / SCRIPT, trials=trials)


async def make_demo(execute: Executor) -> Path:
    """Creates a repository whose CLAUDE.md has one uncommitted edit. It is the user's to keep."""
    folder = Path(tempfile.mkdtemp(prefix="zelda-demo-"))
    shutil.copytree(
        DEMO_PROJECT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
    )
    edited = (memory := folder / "CLAUDE.md").read_text("utf-8")
    memory.write_text(edited.replace(AFTER, BEFORE), "utf-8")
    repository = Store(folder / ".git", execute, work_tree=folder)
    repository.create()
    await repository.add(await repository.untracked())
    commit = await repository.commit(await repository.write_tree(), "Add the basket")
    (repository.folder / "refs/heads/main").write_text(f"{commit}\n")
    memory.write_text(edited, "utf-8")
    (folder / DEMO_MARK).touch()
    return folder
