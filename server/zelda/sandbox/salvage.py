"""Fetch a person's changes from the container of a shell that was killed."""

import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import Path

from zelda.errors import ZeldaError
from zelda.sandbox import archive
from zelda.sandbox.engine import Engine, Labelled
from zelda.sandbox.sandboxes import sandbox_name
from zelda.workspace.handover import handed_root
from zelda.workspace.stage import stage_folder


def sandbox_names(folder: Path) -> list[str]:
    """What the sandboxes of a workspace are labelled with: the first, and a reopened one."""
    return [sandbox_name(folder), sandbox_name(stage_folder(folder))]


def unsaved_mark(folder: Path) -> Path:
    """Exists while the container is ahead of the workspace, and holds the path inside."""
    return folder / "unsaved"


async def salvage(folder: Path, resources: Sequence[tuple[Engine, Labelled]]) -> None:
    """The mark stays if no container gave the files."""
    mark, root, file = unsaved_mark(folder), handed_root(folder), folder / "transfer.tar"
    for engine, resource in resources:
        if root and mark.exists() and resource.kind == "container":
            with contextlib.suppress(ZeldaError):  # A Compose project's other services lack them.
                await engine.copy_out(resource.id, mark.read_text("utf-8"), file)
                await asyncio.to_thread(archive.mirror, file, root, with_git=True)
                mark.unlink()
            file.unlink(missing_ok=True)
