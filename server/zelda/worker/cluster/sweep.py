"""`python -m zelda.worker.cluster.sweep FOLDER` clears up after a Dask worker that was killed.

Nobody runs `zelda clean` on a cluster's machines, so the run's watchdog starts this.
"""

import asyncio
import os
import sys
from pathlib import Path

from zelda.process import execute
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.container.source import PROJECT_LABEL
from zelda.sandbox.detection import usable_engines
from zelda.workspace.places import project_key, remove_tree, workspaces_folder


def remove_files(folder: Path) -> None:
    remove_tree(workspaces_folder(project_key(folder)))
    remove_tree(folder)


async def _remove_containers(folder: Path) -> None:
    for name in await usable_engines(execute):
        engine = Engine(name, execute, os.environ)
        for resource in await engine.labelled(PROJECT_LABEL, project_key(folder)):
            await engine.remove(resource)


if __name__ == "__main__":
    try:
        asyncio.run(_remove_containers(Path(sys.argv[1])))
    finally:
        remove_files(Path(sys.argv[1]))
