"""What evaluations start from: a suite's code, with a set-up, less what the agent must not see."""

import hashlib
import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from zelda import __version__
from zelda.config.discovery import is_file, suite_name
from zelda.config.loading import load_document
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code
from zelda.git import Entry, Head, Store
from zelda.operations.hidden import hidden_entries
from zelda.process import Executor
from zelda.records.evaluation import Provenance
from zelda.setup.files import Scope, SetUp, is_within
from zelda.setup.pieces import pieces
from zelda.workspace.history import History
from zelda.workspace.places import open_store
from zelda.workspace.snapshot import Snapshot, inside, left_out, take_snapshot
from zelda.workspace.trees import Tree, edit_tree, named_imports, read_tree, setup_swap


@dataclass
class Start:
    """The project at the moment of a launch."""

    project: Project
    store: Store
    snapshot: Snapshot
    working: Tree
    _history_trees: dict[tuple[str, Scope], Tree] = field(default_factory=dict)
    _made: dict[tuple[str, str, Scope], tuple[str, dict[str, str]]] = field(default_factory=dict)
    _code_hashes: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _test_dir(self) -> str | None:
        return inside(self.project.test_dir.resolve(), self.snapshot.root)

    @cached_property
    def _hidden_paths(self) -> list[str]:
        """Every suite's, in this run or not: one task's tests can give away another's."""
        paths = []
        for name, file in self.project.suite_files().items() if self._test_dir is not None else ():
            if b"hiddenTests" in file.read_bytes():  # Spares parsing a thousand suites for one.
                document = load_document(file, Code.SUITE_PARSE_FAILED)
                listed = None if document.get("solution") else document.get("hiddenTests")
                for item in listed.items or () if listed else ():
                    path = posixpath.join(self._test_dir or "", name, str(item.value))
                    paths.append(posixpath.normpath(path.replace("\\", "/")))
        return paths

    @property
    def setup(self) -> SetUp:
        return self.working.setup

    @property
    def warnings(self) -> list[str]:
        named = named_imports(self.setup) | set(self.setup.links.values())
        ignored = [
            left_out(self.snapshot.scope, path)
            for path in sorted(named - self.working.entries.keys())
            if not path.startswith("../") and is_file(self.snapshot.root / path)
        ]
        return list(dict.fromkeys(self.snapshot.warnings + ignored))

    def history(self, inform: Callable[[str], None]) -> History:
        return History(self.project, self.snapshot, self.store, inform)

    async def provenance(
        self, suite: ResolvedSuite, history: History, donor: Tree | None = None
    ) -> Provenance:
        """`donor` has the set-up to use in place of the working tree's."""
        code, name, head = self.working, self.snapshot.root.name, self.snapshot.head
        if suite.repo or suite.ref:
            revision = await history.revision(suite.ref or "HEAD", suite.repo)
            code = await self._read(revision.tree, foreign=bool(suite.repo))
            name, head = revision.repository_name, Head(revision.commit, None, dirty=False)
        tree, hashes = await self.workspace_tree(code, donor or self.working)
        return Provenance(
            suite=suite.as_json(),
            snapshot=self.snapshot.tree,
            workspace_tree=tree,
            code=self._code_hash(code),
            hidden_tests=await self._hidden_tests(suite, code, history),
            repository_name=name,
            project_folder=code.setup.scope.folder,
            setup_paths=list(code.setup.scope.extra),
            commit=head.commit if head else None,
            branch=head.branch if head else None,
            dirty=head.dirty if head else None,
            pieces=hashes,
            zelda_version=__version__,
        )

    async def _hidden_tests(
        self, suite: ResolvedSuite, code: Tree, history: History
    ) -> dict[str, Entry | None]:
        if not suite.hidden_tests:
            return {}
        if suite.solution:
            solved = await history.revision(suite.solution, suite.repo)
            return hidden_entries(
                suite, code, await self.store.entries(solved.tree), suite.solution
            )
        folder = posixpath.join(self._test_dir or "", suite.name)
        source = {
            posixpath.join(code.setup.scope.folder, path.removeprefix(f"{folder}/")): entry
            for path, entry in self.working.entries.items()
            if self._test_dir is not None and path.startswith(f"{folder}/")
        }
        return hidden_entries(suite, code, source, f"{folder}/")

    def _code_hash(self, code: Tree) -> str:
        if code.id not in self._code_hashes:
            others = {*code.setup.steering(), *self._suite_files(code.entries)}
            others.add(inside(self.project.file, self.snapshot.root) or "")
            listing = [
                (path, entry.blob) for path, entry in code.entries.items() if path not in others
            ]
            self._code_hashes[code.id] = hashlib.sha256(ascii(listing).encode()).hexdigest()
        return self._code_hashes[code.id]

    async def _read(self, tree: str, *, foreign: bool) -> Tree:
        """In another repository the agent works at the root, unless it has the project's folder."""
        entries, scope = await self.store.entries(tree), self.snapshot.scope
        if foreign and not any(is_within(path, scope.folder) for path in entries):
            within = (scope.relative(path) for path in scope.extra if is_within(path, scope.folder))
            scope = Scope("", tuple(within))
        if (tree, scope) not in self._history_trees:
            self._history_trees[tree, scope] = await read_tree(self.store, tree, scope, entries)
        return self._history_trees[tree, scope]

    async def workspace_tree(self, code: Tree, donor: Tree) -> tuple[str, dict[str, str]]:
        """With the hash of each piece of its set-up."""
        key = code.id, donor.id, code.setup.scope
        if key not in self._made:
            changes = setup_swap(code, donor) | dict.fromkeys(self._suite_files(code.entries))
            tree = await edit_tree(self.store, code.id, changes)
            self._made[key] = tree, {piece.id: piece.sha256 for piece in pieces(donor.setup)}
        return self._made[key]

    def _suite_files(self, entries: Mapping[str, Entry]) -> Iterator[str]:
        """The suites and their hidden tests only: testDir may also hold the project's code."""
        hidden = tuple(f"{path}/" for path in self._hidden_paths)
        for path in entries:
            if f"{path}/".startswith(hidden) or (
                "test-" in path
                and posixpath.dirname(path) == self._test_dir
                and suite_name(Path(path))
            ):
                yield path


async def capture(project: Project, execute: Executor) -> Start:
    store = open_store(project.root, execute)
    snapshot = await take_snapshot(project, store)
    return Start(project, store, snapshot, await read_tree(store, snapshot.tree, snapshot.scope))
