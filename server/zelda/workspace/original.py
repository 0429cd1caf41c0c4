"""Handles the copies and git worktrees that the TypeScript Zelda left in `.zelda/workspaces`."""

import os
from pathlib import Path

from zelda.git import without_repository
from zelda.process import Command, Executor
from zelda.workspace.listing import BY_PRODUCTS
from zelda.workspace.places import remove_tree

# Some file systems keep times to two seconds.
_SLACK_SECONDS = 2


def original_workspaces(project_root: Path) -> dict[str, Path]:
    """Lists those workspaces by name.

    It skips links, since a repository's link can lead anywhere.
    """
    folder = project_root.resolve() / ".zelda/workspaces"
    if not folder.is_dir() or folder.resolve() != folder:
        return {}
    return {one.name: one for one in folder.iterdir() if one.is_dir() and not one.is_symlink()}


def changed_after(folder: Path, result: Path) -> bool:
    """Tells whether a workspace was changed after its result was written.

    The original stored no patch, so only the times of files tell a person's work from the agent's.
    """
    if not result.exists():
        return False
    ended, link = result.stat().st_mtime, folder / ".git"
    watched = []
    if link.is_file():
        ended = max(ended, link.stat().st_mtime)
        text = link.read_text("utf-8", errors="replace")
        records = folder / text.removeprefix("gitdir:").strip()
        watched += [records / "HEAD", records / "logs/HEAD"]
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if f"{name}/" not in BY_PRODUCTS]
        watched += [Path(parent, name) for name in files if name not in BY_PRODUCTS]
    return any(
        os.path.lexists(file) and file.lstat().st_mtime > ended + _SLACK_SECONDS for file in watched
    )


async def remove_original(folder: Path, project_root: Path, execute: Executor) -> None:
    remove_tree(folder)
    # With the files gone first, git reads nothing that the agent wrote. It fails for a mere copy.
    argv = ["git", "worktree", "remove", "--force", "--force", str(folder)]
    await execute(Command(argv, cwd=project_root, env=without_repository(os.environ)))
