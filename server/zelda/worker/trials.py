"""From a planned record to a trial that stands without the project."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from zelda.evaluation import Trial
from zelda.git import Store
from zelda.metrics.work import Work
from zelda.once import Once
from zelda.records.evaluation import Evaluation, Provenance
from zelda.setup.files import Scope, SetUp
from zelda.workspace.prepared import Prepared
from zelda.workspace.trees import read_tree
from zelda.workspace.workspace import Seed, make_seed, read_files


class Trials:
    """Evaluations that start from the same tree share one seed."""

    def __init__(self, store: Store, folder: Path, starts: Mapping[str, int]) -> None:
        self._store = store
        self._folder = folder
        self._uses = starts
        self._starts: dict[str, Once[tuple[SetUp, Seed]]] = defaultdict(Once)
        self._prepared: dict[tuple[object, ...], Prepared] = {}

    async def of(self, record: Evaluation, stored: Work | None = None) -> Trial:
        origin = record.provenance
        assert origin
        suite, tree = origin.resolved_suite(), origin.workspace_tree
        setup, seed = await self._starts[tree].get(lambda: self._start(origin))
        prepared = None
        if suite.setup_command and self._uses[tree] > 1:
            key = tree, suite.setup_command, record.execution_backend, *(suite.execution.env or ())
            folder = self._folder / f"prepared-{len(self._prepared)}"
            prepared = self._prepared.setdefault(key, Prepared(folder))
        hidden = await read_files(self._store, origin.hidden_tests)
        return Trial(record, suite, setup, seed, hidden, stored, prepared)

    async def _start(self, origin: Provenance) -> tuple[SetUp, Seed]:
        tree, scope = origin.workspace_tree, Scope(origin.project_folder, tuple(origin.setup_paths))
        seed = await make_seed(self._store, tree, self._folder / tree)
        return (await read_tree(self._store, tree, scope)).setup, seed
