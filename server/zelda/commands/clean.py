"""Removes what a project's evaluations and shells left behind. Results are never touched."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.process import Executor
from zelda.records.results import Results
from zelda.runs.control import worker_lives
from zelda.runs.ids import find_id
from zelda.runs.pruning import prune_snapshots
from zelda.runs.status import read_evaluation
from zelda.sandbox.container.engine import Engine, LabelledResource
from zelda.sandbox.container.salvage import salvage, sandbox_names, unsaved_mark
from zelda.sandbox.container.source import PROJECT_LABEL, RUN_LABEL, SANDBOX_LABEL
from zelda.sandbox.detection import usable_engines
from zelda.sandbox.local import end_processes_of
from zelda.workspace.handover import claim, handed_root, personal_work
from zelda.workspace.original import changed_after, original_workspaces, remove_original
from zelda.workspace.places import (
    project_key,
    remove_tree,
    seeds_folder,
    workspaces_folder,
)
from zelda.workspace.workspace import ASIDE_SUFFIX

AskToRemove = Callable[[str], bool | None]
"""This asks whether to remove a person's work. It returns None if there is nobody to ask."""

_Resources = list[tuple[Engine, LabelledResource]]


@dataclass
class CleanResult:
    removed: list[str] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)
    """Each entry names what was left in place, and gives the reason."""
    failed: list[str] = field(default_factory=list)
    freed_bytes: int = 0
    """This is how much smaller the snapshot store has become."""

    def note(self, what: str, *, gone: bool) -> None:
        (self.removed if gone else self.failed).append(what)


async def clean(
    project: Project, id: str | None, ask: AskToRemove, execute: Executor
) -> CleanResult:
    """Cleans up after the evaluation or run that `id` names, or without it the whole project."""
    cleaner = _Cleaner(project, ask, execute)
    name, ids = (None, None) if id is None else cleaner.resolve_id(id)
    # Containers are listed before the folders. A container is made after its workspace, so a new
    # one is never taken for one that has no workspace.
    await cleaner.find_resources()
    for one in sorted(cleaner.known_ids()) if ids is None else ids:
        await cleaner.clean_evaluation(one)
    if ids is None:
        await cleaner.remove_orphans()
        pruned = await prune_snapshots(project, execute)
        cleaner.cleaned.freed_bytes = pruned.freed_bytes
        if pruned.refusal:
            cleaner.cleaned.spared.append(f"the snapshots: {pruned.refusal}")
    elif cleaner.cleaned == CleanResult():
        raise ZeldaError(
            Code.WORKSPACE_NOT_FOUND,
            f"No workspace found for {name}",
            "A workspace is removed when its evaluation ends. `zelda shell` makes it again.",
        )
    return cleaner.cleaned


class _Cleaner:
    def __init__(self, project: Project, ask: AskToRemove, execute: Executor) -> None:
        self.cleaned = CleanResult()
        self._root = project.root
        self._results = Results(project.results_dir)
        self._key = project_key(project.root)
        self._workspaces = workspaces_folder(self._key)
        self._seeds = seeds_folder(self._key)
        self._originals = original_workspaces(project.root)
        self._by_sandbox: dict[str, _Resources] = {}
        self._ask = ask
        self._execute = execute

    def known_ids(self) -> set[str]:
        return {folder.name for folder in self._workspaces.glob("*/")} | self._originals.keys()

    def resolve_id(self, text: str) -> tuple[str, list[str]]:
        """Returns the whole id that `text` stands for, and the ids of its evaluations."""
        if text in self.known_ids():  # The workspace is there, but its result may be gone.
            return text, [text]
        id = find_id(self._results, text, "run", "evaluation")
        if not self._results.is_run(id):
            return id, [id]
        tasks = self._results.run(id).load().tasks
        return id, [self._results.path(task.task_id).name for task in tasks]

    async def find_resources(self) -> None:
        for name in await usable_engines(self._execute):
            engine = Engine(name, self._execute, os.environ)
            for resource in await engine.labelled(PROJECT_LABEL, self._key):
                sandbox = resource.labels.get(SANDBOX_LABEL, "")
                self._by_sandbox.setdefault(sandbox, []).append((engine, resource))

    async def clean_evaluation(self, id: str) -> None:
        if original := self._originals.get(id):
            await self._clean_original_workspace(id, original)
        folder = self._workspaces / id
        resources = [one for n in sandbox_names(folder) for one in self._by_sandbox.pop(n, [])]
        if not (resources or folder.exists()):
            return
        with claim(folder) as free:
            if not free:
                self.cleaned.spared.append(f"{id}: a shell or `verify` is using it")
            elif self._is_under_way(id):
                self.cleaned.spared.append(f"{id}: it is under way")
            else:
                await self._clean_workspace(id, folder, resources)

    async def _clean_workspace(self, id: str, folder: Path, resources: _Resources) -> None:
        await salvage(folder, resources)
        work = await personal_work(folder, self._execute)
        if unsaved_mark(folder).exists():
            work.append("a shell whose changes were never copied out")
        if work and not self._may_remove(id, handed_root(folder) or folder, work):
            return
        end_processes_of(folder)
        await self._remove(resources)
        if folder.exists():
            remove_tree(folder)
            remove_tree(self._seeds / id)
            self.cleaned.note(f"the workspace of {id}", gone=not folder.exists())

    async def _clean_original_workspace(self, id: str, folder: Path) -> None:
        edited = changed_after(folder, self._results.folder / id / "result.json")
        if not edited or self._may_remove(id, folder, ["changes made after the evaluation"]):
            await remove_original(folder, self._root, self._execute)
            self.cleaned.note(f"the workspace of {id}", gone=not folder.exists())

    async def remove_orphans(self) -> None:
        """Removes what belongs to no workspace.

        That is what a run's evaluations shared or, after the cache was wiped, everything.
        """
        for resources in self._by_sandbox.values():
            runs = {resource.labels.get(RUN_LABEL, "") for _, resource in resources}
            if not any(map(self._run_lives, runs)):
                await self._remove(resources)
        for seed in sorted(self._seeds.glob("*/")):
            with claim(workspace := self._workspaces / seed.name) as free:
                if free and not workspace.exists() and not self._run_lives(seed.name):
                    remove_tree(seed)
                    self.cleaned.note(f"the cached files of {seed.name}", gone=not seed.exists())

    async def _remove(self, resources: _Resources) -> None:
        for engine, resource in resources:
            name = resource.id[:12] if resource.kind == "container" else resource.id
            gone = await engine.remove(resource)
            self.cleaned.note(f"the {engine.name} {resource.kind} {name}", gone=gone)

    def _may_remove(self, id: str, place: Path, work: list[str]) -> bool:
        has = f"has {', '.join(work)}"
        answer = self._ask(f"{place} {has}.")
        if not answer:
            hint = ". `zelda clean --yes` removes it" if answer is None else ""
            self.cleaned.spared.append(f"{id}: it {has}{hint}")
        return bool(answer)

    def _is_under_way(self, id: str) -> bool:
        with contextlib.suppress(ZeldaError, FileNotFoundError):
            return read_evaluation(self._results, id.removesuffix(ASIDE_SUFFIX)).unfinished
        return False

    def _run_lives(self, id: str) -> bool:
        return id in self._results.names() and worker_lives(self._results.run(id))
