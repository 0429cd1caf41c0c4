"""From a planned record to a trial that stands without the project."""

from pathlib import Path

from zelda.evaluation import Trial
from zelda.git import Store
from zelda.records.evaluation import Evaluation
from zelda.setup.files import Scope, SetUp
from zelda.workspace.trees import read_tree
from zelda.workspace.workspace import Seed, make_seed


class Trials:
    """Evaluations that start from the same tree share one seed."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store = store
        self._folder = folder
        self._starts: dict[str, tuple[SetUp, Seed]] = {}

    async def of(self, record: Evaluation) -> Trial:
        origin = record.provenance
        assert origin
        tree = origin.workspace_tree
        if tree not in self._starts:
            scope = Scope(origin.project_folder, tuple(origin.setup_paths))
            setup = (await read_tree(self._store, tree, scope)).setup
            self._starts[tree] = setup, await make_seed(self._store, tree, self._folder / tree)
        return Trial(record, origin.resolved_suite(), *self._starts[tree])
