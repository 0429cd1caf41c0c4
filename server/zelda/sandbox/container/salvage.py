"""Fetches a person's changes from the container of a shell that was killed."""

import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import Path

from zelda.errors import ZeldaError
from zelda.sandbox.container import archive
from zelda.sandbox.container.engine import Engine, LabelledResource
from zelda.sandbox.sandboxes import sandbox_name
from zelda.workspace.handover import handed_root, stage_folder


def sandbox_names(folder: Path) -> list[str]:
    """Returns the labels of a workspace's sandboxes: the first one, and a reopened one."""
    return [sandbox_name(folder), sandbox_name(stage_folder(folder))]


def unsaved_mark(folder: Path) -> Path:
    """Returns the file that exists while the container is ahead of the workspace.

    It holds the workspace's path inside the container.
    """
    return folder / "unsaved"


async def salvage(folder: Path, resources: Sequence[tuple[Engine, LabelledResource]]) -> None:
    """Copies unsaved files out of a container. The mark stays if no container had them."""
    mark, root, file = unsaved_mark(folder), handed_root(folder), folder / "transfer.tar"
    for engine, resource in resources:
        if root and mark.exists() and resource.kind == "container":
            with contextlib.suppress(ZeldaError):  # A Compose project's other services lack them.
                await engine.copy_out(resource.id, mark.read_text("utf-8"), file)
                await asyncio.to_thread(archive.mirror, file, root, with_git=True)
                mark.unlink()
            file.unlink(missing_ok=True)
