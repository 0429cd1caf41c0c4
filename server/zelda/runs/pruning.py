"""Drops from the snapshot store what no result, plan or workspace needs.

Every text in those files that looks like a git id counts as needed, wherever it stands. So a
field that is added to a record later cannot be overlooked here.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from zelda.config.project import Project
from zelda.errors import ZeldaError, explain
from zelda.git.upkeep import prune
from zelda.process import Executor
from zelda.records.files import damaged
from zelda.records.results import Results
from zelda.runs.control import worker_lives
from zelda.runs.plan import Plan
from zelda.workspace.places import (
    lock_store,
    open_store,
    project_key,
    results_folders,
    store_folder,
    workspaces_folder,
)

_GIT_ID = re.compile(rb"(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])")


@dataclass(frozen=True)
class Pruned:
    freed_bytes: int = 0
    refusal: str | None = None
    """This says why nothing was dropped, if it was not safe to."""


class _Unsafe(Exception):
    """Something may need objects that cannot be named now."""


async def prune_snapshots(project: Project, execute: Executor) -> Pruned:
    folder = store_folder(project.root)
    if not folder.is_dir():
        return Pruned()
    with lock_store(project.root) as alone:
        if not alone:
            return Pruned(refusal="another command is using them")
        try:
            needed = {id for file in _files_that_name_objects(project) for id in _ids_in(file)}
        except _Unsafe as reason:
            return Pruned(refusal=str(reason))
        except (ZeldaError, OSError) as error:
            return Pruned(refusal=f"a result may need them. {explain(error).message}")
        store = open_store(project.root, execute)
        before = _size(folder / "objects")
        await prune(store, needed)
        return Pruned(max(before - _size(folder / "objects"), 0))


def _files_that_name_objects(project: Project) -> Iterator[Path]:
    yield from workspaces_folder(project_key(project.root)).glob("*/*.json")
    for folder in results_folders(project.root, project.results_dir):
        # Results that lay in the project were deleted. Others may be on a disk that is not mounted.
        if not folder.is_dir() and not folder.is_relative_to(project.root.resolve()):
            raise _Unsafe(f"{folder} is missing. If its results are gone, make an empty folder")
        results = Results(folder)
        for name in results.names():
            if (folder / name).is_dir():
                yield from _files_of(results, name)


def _files_of(results: Results, name: str) -> list[Path]:
    """Lists the JSON files of an evaluation or a run, and raises if its record cannot be read."""
    folder = results.folder / name
    present = {file.name for file in folder.iterdir()}
    if not present & {"result.json", "result.previous.json", "plan.json", "run.yaml"}:
        return []
    if "result.json" in present:
        results.load(name)
    if "plan.json" in present:
        Plan.load(results.run(name).plan)
    if worker_lives(results.run(name)):
        raise _Unsafe(f"{name} is under way")
    return [file for file in folder.rglob("*.json") if file.name != "transcript.json"]


def _ids_in(file: Path) -> set[str]:
    content = file.read_bytes()
    try:
        json.loads(content)
    except ValueError as error:
        raise damaged(file, str(error)) from None
    return {id.decode() for id in _GIT_ID.findall(content)}


def _size(folder: Path) -> int:
    return sum(
        Path(parent, name).stat().st_size for parent, _, names in os.walk(folder) for name in names
    )
