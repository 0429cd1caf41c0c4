"""What a run's evaluations start from: the snapshot, less what the agent must not see."""

from dataclasses import dataclass

from zelda import __version__
from zelda.config.discovery import is_file, rivals
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.process import Executor
from zelda.records.evaluation import Provenance
from zelda.setup.files import SetUp
from zelda.setup.pieces import pieces
from zelda.workspace.places import open_store
from zelda.workspace.snapshot import Snapshot, inside, left_out, take_snapshot
from zelda.workspace.trees import edit_tree, named_imports, read_setup


@dataclass(frozen=True)
class Start:
    snapshot: Snapshot
    tree: str
    setup: SetUp
    hashes: dict[str, str]
    warnings: list[str]

    def provenance(self, suite: ResolvedSuite) -> Provenance:
        head = self.snapshot.head
        return Provenance(
            suite=suite.as_json(),
            snapshot=self.snapshot.tree,
            workspace_tree=self.tree,
            repository_name=self.snapshot.root.name,
            project_folder=self.snapshot.scope.folder,
            setup_paths=list(self.snapshot.scope.extra),
            commit=head.commit if head else None,
            branch=head.branch if head else None,
            dirty=head.dirty if head else None,
            pieces=self.hashes,
            zelda_version=__version__,
        )


async def capture(project: Project, execute: Executor) -> Start:
    store = open_store(project.root, execute)
    snapshot = await take_snapshot(project, store)
    entries = await store.entries(snapshot.tree)
    setup = await read_setup(store, entries, snapshot.scope)

    # Only the suites themselves: testDir may well be a folder that also holds the project's code.
    suites = [file for first in project.suite_files().values() for file in rivals(first)]
    hidden = [path for file in suites if (path := inside(file, snapshot.root))]
    tree = await edit_tree(store, snapshot.tree, dict.fromkeys(hidden))

    missing = (named_imports(setup) | set(setup.links.values())) - entries.keys()
    warnings = [
        left_out(snapshot.scope, path)
        for path in sorted(missing)
        if not path.startswith("../") and is_file(snapshot.root / path)
    ]
    hashes = {piece.id: piece.sha256 for piece in pieces(setup)}
    return Start(snapshot, tree, setup, hashes, list(dict.fromkeys(snapshot.warnings + warnings)))
