"""Turns a planned record into a trial that no longer needs the project."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

from zelda.agents.registry import agent_named
from zelda.concurrency import Once
from zelda.evaluation import Trial
from zelda.git import Store
from zelda.grading.checks.deciding_tests import Reference
from zelda.grading.judge.blinding import Blinding
from zelda.preparation import SandboxPlan, SharedReference
from zelda.records.evaluation import Evaluation, Provenance
from zelda.records.transcript import Work
from zelda.setup.files import Scope, SetUp
from zelda.workspace.places import remove_tree
from zelda.workspace.setup_cache import SetupCache
from zelda.workspace.trees import read_tree
from zelda.workspace.workspace import File, Seed, files_between, make_seed, read_files

# A seed and a copy of what `setupCommand` made are each as large as the project. They are kept for
# both sides of a comparison, but not for each of an ablation's many variants.
_KEPT_VARIANTS = 2


class TrialLoader:
    """Makes trials. Those that start from the same tree share one seed."""

    def __init__(self, store: Store, folder: Path, starts: Mapping[str, int]) -> None:
        self._store = store
        self._folder = folder
        self._uses = starts
        self._seeds: dict[str, Once[Seed]] = defaultdict(Once)
        self._setups: dict[str, dict[str | None, Once[SetUp]]] = defaultdict(dict)
        """Each agent has its own reading of a tree."""
        self._blindings: dict[str, Once[Blinding]] = defaultdict(Once)
        self._references: dict[str, Once[Reference]] = defaultdict(Once)
        self._prepared: dict[tuple[object, ...], SetupCache] = {}
        self._kept: dict[str, set[str]] = defaultdict(set)
        self._under_way: Counter[str] = Counter()

    @contextlib.asynccontextmanager
    async def open(self, record: Evaluation, stored: Work | None = None) -> AsyncIterator[Trial]:
        """Yields a trial, and afterwards removes its seed unless that is kept or still in use."""
        assert record.provenance
        tree = record.provenance.workspace_tree
        self._under_way[tree] += 1
        try:
            yield await self.of(record, stored)
        finally:
            self._under_way[tree] -= 1
            if not self._under_way[tree] and not self._keeps(record.provenance):
                self._seeds.pop(tree, None)
                self._setups.pop(tree, None)
                remove_tree(self._folder / tree)

    def _keeps(self, origin: Provenance) -> bool:
        """Tells whether this is one of the first variants of its code, which last for the run."""
        kept = self._kept[origin.code or origin.snapshot]
        if len(kept) < _KEPT_VARIANTS:
            kept.add(origin.workspace_tree)
        return origin.workspace_tree in kept

    async def of(self, record: Evaluation, stored: Work | None = None) -> Trial:
        origin = record.provenance
        assert origin
        suite, tree = origin.resolved_suite(), origin.workspace_tree
        seed = await self._seeds[tree].get(
            lambda: make_seed(self._store, tree, self._folder / tree)
        )
        setup = (
            await self._setups[tree]
            .setdefault(origin.agent, Once())
            .get(lambda: self._setup(origin))
        )
        prepared = None
        if suite.setup_command and self._uses[tree] > 1:
            key = tree, suite.setup_command, record.execution_backend, *(suite.execution.env or ())
            folder = self._folder / f"prepared-{len(self._prepared)}"
            prepared = self._prepared.setdefault(key, SetupCache(folder, keep=self._keeps(origin)))
        backend = record.execution_backend or suite.execution.backend
        hidden = await read_files(self._store, origin.hidden_tests)
        plan = SandboxPlan(suite, backend, seed, prepared)
        return Trial(
            record,
            plan,
            setup,
            await self._blinding(origin, setup),
            hidden,
            self._reference(record),
            stored,
        )

    def _reference(self, record: Evaluation) -> SharedReference:
        """All variants of a suite share one, so that the same tests decide for each."""
        origin = record.provenance
        assert origin

        async def solution() -> dict[str, File | None] | None:
            if not origin.solution_tree:
                return None
            return await files_between(self._store, origin.workspace_tree, origin.solution_tree)

        checks = ("setupCommand", "buildCommand", "testCommand", "testReport")
        key = [record.suite, record.execution_backend, *map(origin.suite.get, checks)]
        key += [origin.solution_tree or origin.code, origin.hidden_tests]
        return SharedReference(solution, self._references[repr(key)])

    async def _blinding(self, origin: Provenance, setup: SetUp) -> Blinding:
        if blob := origin.blinding:
            return await self._blindings[blob].get(lambda: Blinding.read_from(self._store, blob))
        return Blinding.of([setup])

    async def _setup(self, origin: Provenance) -> SetUp:
        layout = agent_named(origin.agent).layout
        scope = Scope(layout, origin.project_folder, tuple(origin.setup_paths))
        return (await read_tree(self._store, origin.workspace_tree, scope)).setup
