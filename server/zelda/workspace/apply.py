"""Puts an agent's changes into the user's own files, either all of them or none."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from zelda.errors import Code, ZeldaError
from zelda.git import Store
from zelda.setup.files import is_within
from zelda.workspace.patch import FileChange, read_patch

_UNDO = "Undo or stash your own edits there and try again, or merge changes.patch by hand."


class ConflictError(ZeldaError):
    """The user's own edits are in the way of a patch."""

    def __init__(self, cause: str, remedy: str = _UNDO) -> None:
        super().__init__(Code.APPLY_FAILED, f"Nothing was applied: {cause}", remedy)


async def apply_patch(patch: bytes, store: Store, project_folder: str, *, dry_run: bool) -> None:
    """Applies a patch to the repository that is the working tree of `store`.

    The user's own edits are kept. If one of them conflicts, nothing is applied.
    """
    assert store.work_tree
    paths = sorted({path for change in read_patch(patch) for path in _paths(change)})
    if outside := [path for path in paths if not _inside(path, project_folder)]:
        raise _refusal(
            f"the changes reach outside the project: {', '.join(outside[:5])}",
            "Read changes.patch, and use `git apply` at the repository's root if you want them.",
        )
    try:
        await store.apply(patch, "--check")
    except ZeldaError as error:
        raise await _conflict(patch, store, error) from None
    if dry_run:
        return
    with tempfile.TemporaryDirectory(dir=store.folder) as backup:
        _copy(paths, store.work_tree, Path(backup))
        try:
            await store.apply(patch)
        except BaseException:  # git checks all before it writes, but a disk can fill halfway.
            _copy(paths, Path(backup), store.work_tree)
            raise


def _paths(change: FileChange) -> tuple[str, str]:
    return change.old_path, change.path


def _inside(path: str, project_folder: str) -> bool:
    parts = path.replace("\\", "/").lower().split("/")
    return is_within(path, project_folder) and {"", "..", ".git", ".zelda"}.isdisjoint(parts)


def _copy(paths: Sequence[str], source: Path, target: Path) -> None:
    """Makes the paths under `target` the same as under `source`, and removes those absent there."""
    for path in paths:
        if _is_file(target / path):
            (target / path).unlink()
    for path in paths:
        if _is_file(source / path):
            if (target / path).is_dir():
                (target / path).rmdir()
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / path, target / path, follow_symlinks=False)


def _is_file(path: Path) -> bool:
    return os.path.lexists(path) and (path.is_symlink() or not path.is_dir())


async def _conflict(patch: bytes, store: Store, error: ZeldaError) -> ZeldaError:
    if error.code != Code.GIT_FAILED:
        return error
    try:
        await store.apply(patch, "--check", "--reverse")
    except ZeldaError:
        said = error.message.removeprefix("git apply failed: ").replace("error: ", "")
        causes = [line for line in said.splitlines() if not line.startswith("patch failed: ")]
        return ConflictError(f"the files have changed since the run ({'; '.join(causes[:5])})")
    return _refusal("the project has these changes already", "There is nothing more to do.")


def _refusal(cause: str, remedy: str) -> ZeldaError:
    return ZeldaError(Code.APPLY_FAILED, f"Nothing was applied: {cause}", remedy)
