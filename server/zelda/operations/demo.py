"""A small real project to try Zelda on, without a key."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from zelda.git import Store
from zelda.process import Executor

DEMO_PROJECT = Path(__file__).with_name("demo_project")
SCRIPT = "script.yaml"
EDIT = (
    "\n## Money\nAmounts are whole cents. Divide with `//`, so that no float ever holds a price.\n"
)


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
