"""A small real project to try Zelda on, without a key."""

import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from zelda.git import Store
from zelda.operations.launch import RunRequest
from zelda.process import Executor

DEMO_PROJECT = Path(__file__).with_name("demo_project")
SCRIPT = "script.yaml"
# The fewest with which a perfect split gives a verdict.
_TRIALS = 4
EDIT = (
    "\n## Money\nAmounts are whole cents. Divide with `//`, so that no float ever holds a price.\n"
)


def as_in_the_demo(request: RunRequest, folder: Path) -> RunRequest:
    compares = request.against or request.ablate is not None
    trials = request.trials or (_TRIALS if compares else None)
    return replace(request, script=folder / SCRIPT, trials=trials)


async def make_demo(execute: Executor) -> Path:
    """A repository whose only uncommitted change is EDIT. It is the user's to keep."""
    folder = Path(tempfile.mkdtemp(prefix="zelda-demo-"))
    shutil.copytree(
        DEMO_PROJECT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
    )
    edited = (memory := folder / "CLAUDE.md").read_text("utf-8")
    memory.write_text(edited.removesuffix(EDIT), "utf-8")
    repository = Store(folder / ".git", execute, work_tree=folder)
    repository.create()
    await repository.add(await repository.untracked())
    commit = await repository.commit(await repository.write_tree(), "Add the basket")
    (repository.folder / "refs/heads/main").write_text(f"{commit}\n")
    memory.write_text(edited, "utf-8")

    if not shutil.which("python3"):  # Its tests need one, and ours is there.
        os.environ["PATH"] = os.pathsep.join(
            [*os.get_exec_path(), str(Path(sys.executable).parent)]
        )
    return folder
