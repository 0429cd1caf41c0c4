"""From a planned record to a trial that stands without the project."""

from pathlib import Path

from zelda.evaluation import Trial
from zelda.git import Store
from zelda.metrics.grading import Work
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.setup.files import Scope, SetUp
from zelda.workspace.trees import read_tree
from zelda.workspace.workspace import Seed, make_seed, read_files


class Trials:
    """Evaluations that start from the same tree share one seed."""

    def __init__(self, store: Store, results: Results, folder: Path) -> None:
        self._results = results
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
        hidden = await read_files(self._store, origin.hidden_tests)
        return Trial(
            record, origin.resolved_suite(), *self._starts[tree], hidden, self._stored(record)
        )

    def _stored(self, record: Evaluation) -> Work | None:
        patch = self._results.patch(record.id)
        transcript = None if patch is None else self._results.transcript(record.id)
        return Work(transcript, patch) if transcript and patch is not None else None
