"""Makes what evaluations start from: a suite's code and a set-up, less what must stay unseen."""

import hashlib
import json
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from zelda import __version__
from zelda.config.discovery import is_file, suite_name
from zelda.config.loading import load_document
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.git import Entry, Head, Store
from zelda.process import Executor
from zelda.records.evaluation import Provenance
from zelda.setup.files import Scope, SetUp, is_within
from zelda.setup.layout import Layout
from zelda.setup.pieces import Piece, pieces
from zelda.workspace.history import History
from zelda.workspace.places import open_store
from zelda.workspace.snapshot import Snapshot, inside, left_out, take_snapshot
from zelda.workspace.trees import Changes, Tree, edit_tree, placed, read_tree, setup_swap


@dataclass(frozen=True)
class SetUpChange:
    """Describes another set-up by how it differs from the working tree's."""

    files: Changes
    pieces: Mapping[str, str]
    """This holds the hash of each of its pieces."""
    setup: SetUp


@dataclass(frozen=True)
class SuiteStart:
    """Holds what every variant of one suite starts from. A variant adds only its `SetUpChange`."""

    suite: ResolvedSuite
    code: Tree
    provenance: Provenance
    """It describes the workspace, which has the working tree's set-up until it is `varied`."""
    kept: Mapping[str, str]
    """These documents stay as the code has them, each for the reason given."""


@dataclass
class ProjectSnapshot:
    """Holds the project at the moment of a launch."""

    project: Project
    store: Store
    snapshot: Snapshot
    working: Tree
    _history_trees: dict[tuple[str, bool], Tree] = field(default_factory=dict)
    _made: dict[tuple[str, frozenset[tuple[str, Entry | None]]], str] = field(default_factory=dict)
    _readers: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    _readings: dict[Layout, "ProjectSnapshot"] = field(default_factory=dict)
    _code_hashes: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _test_dir(self) -> str | None:
        return inside(self.project.test_dir.resolve(), self.snapshot.root)

    @cached_property
    def _hidden_paths(self) -> list[str]:
        """Lists every suite's hidden tests, because one task's tests can give away another's."""
        paths = []
        for name, file in self.project.suite_files().items() if self._test_dir is not None else ():
            if b"hiddenTests" in file.read_bytes():  # Most suites need not be parsed for this.
                document = load_document(file, Code.SUITE_PARSE_FAILED)
                listed = None if document.get("solution") else document.get("hiddenTests")
                for item in listed.items or () if listed else ():
                    path = posixpath.join(self._test_dir or "", name, str(item.value))
                    paths.append(posixpath.normpath(path.replace("\\", "/")))
        return paths

    @property
    def setup(self) -> SetUp:
        return self.working.setup

    @cached_property
    def pieces(self) -> list[Piece]:
        return pieces(self.setup)

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {piece.id: piece.sha256 for piece in self.pieces}

    @property
    def warnings(self) -> list[str]:
        named = self.setup.named_imports() | set(self.setup.links.values())
        ignored = [
            left_out(self.snapshot.scope, path)
            for path in sorted(named - self.working.entries.keys())
            if not path.startswith("../") and is_file(self.snapshot.root / path)
        ]
        return list(dict.fromkeys(self.snapshot.warnings + ignored))

    async def read_by(self, layout: Layout) -> "ProjectSnapshot":
        """Returns the same files, with the set-up that another agent finds in them."""
        if layout is self.snapshot.scope.layout:
            return self
        if layout not in self._readings:
            scope = replace(self.snapshot.scope, layout=layout)
            working = await read_tree(self.store, self.snapshot.tree, scope, self.working.entries)
            snapshot = replace(self.snapshot, scope=scope)
            self._readings[layout] = ProjectSnapshot(self.project, self.store, snapshot, working)
        return self._readings[layout]

    def history(self, inform: Callable[[str], None]) -> History:
        return History(self.project, self.snapshot, self.store, inform)

    async def provenance(self, suite: ResolvedSuite, history: History) -> Provenance:
        return (await self.suite_start(suite, history)).provenance

    async def suite_start(self, suite: ResolvedSuite, history: History) -> SuiteStart:
        code, name, head = self.working, self.snapshot.root.name, self.snapshot.head
        if suite.repo or suite.ref:
            revision = await history.revision(suite.ref or "HEAD", suite.repo)
            code = await self._read(revision.tree, foreign=bool(suite.repo))
            name, head = revision.repository_name, Head(revision.commit, None, dirty=False)
        hidden = await self._hidden_tests(suite, code, history)
        tree, kept = await self._with_todays_setup(code, suite, hidden)
        origin = Provenance(
            suite=suite.as_json(),
            snapshot=self.snapshot.tree,
            workspace_tree=tree,
            code=self._code_hash(code),
            hidden_tests=hidden,
            solution_tree=await self.solution_tree(suite, history) if suite.hidden_tests else None,
            repository_name=name,
            project_folder=code.setup.scope.folder,
            setup_paths=list(code.setup.scope.extra),
            commit=head.commit if head else None,
            branch=head.branch if head else None,
            dirty=head.dirty if head else None,
            pieces=self.hashes,
            zelda_version=__version__,
        )
        return SuiteStart(suite, code, origin, kept)

    async def varied(self, start: SuiteStart, change: SetUpChange) -> SuiteStart:
        """Returns the same start with another set-up, and with nothing else changed."""
        code, origin = start.code, start.provenance
        files = placed(change.files, self.setup.scope, code.setup.scope)
        files = _less(files, self._suite_files(files))
        kept = await self._kept_documents(
            files, change.setup, start.suite, code, origin.hidden_tests
        )
        tree = await self._edited(origin.workspace_tree, _less(files, kept))
        hashes = dict(change.pieces)
        for name in map(code.setup.scope.relative, kept):  # Their pieces are alike on all sides.
            if any(id.partition("#")[0] == name for id in hashes):
                hashes = {id: h for id, h in hashes.items() if id.partition("#")[0] != name}
                hashes |= {id: h for id, h in self.hashes.items() if id.partition("#")[0] == name}
        origin = origin.with_setup(tree, hashes)
        return SuiteStart(start.suite, code, origin, kept)

    async def _with_todays_setup(
        self, code: Tree, suite: ResolvedSuite, hidden: Mapping[str, Entry | None]
    ) -> tuple[str, dict[str, str]]:
        """Returns the workspace's tree, and the documents that it keeps as the code has them."""
        swap = {k: v for k, v in setup_swap(code, self.working).items() if code.entries.get(k) != v}
        kept = await self._kept_documents(swap, self.setup, suite, code, hidden)
        return await self.workspace_tree(code, _less(swap, kept)), kept

    async def _kept_documents(
        self,
        paths: Iterable[str],
        setup: SetUp,
        suite: ResolvedSuite,
        code: Tree,
        hidden: Mapping[str, Entry | None],
    ) -> dict[str, str]:
        """Picks the documents that serve the project too, and says how Zelda can tell."""
        kept = {}
        scope, here = self.setup.scope, code.setup.scope
        for path in paths:
            own = path if here.folder == scope.folder else posixpath.join(scope.folder, path)
            if not all(one.is_document(own) for one in (setup, self.setup)):
                continue
            if not code.setup.is_document(path):
                continue
            name = posixpath.basename(path)
            steers = path in code.setup.steering() and own in self.setup.steering()
            if path in code.entries and not steers:
                kept[path] = "the code has it as a document of its own"
            elif name in json.dumps(suite.as_json(), ensure_ascii=False):
                kept[path] = "a suite names it"
            elif readers := await self._code_that_names(name, code):
                kept[path] = f"{here.relative(readers[0])} names it"
            elif blobs := [entry.blob for entry in hidden.values() if entry]:
                word = name.encode(errors="replace")
                if any(word in test for test in await self.store.read_blobs(blobs)):
                    kept[path] = "a hidden test names it"
        return kept

    async def _code_that_names(self, name: str, code: Tree) -> list[str]:
        if (code.id, name) not in self._readers:
            found = await self.store.files_with(code.id, name)
            others = code.setup.steering() | set(self._suite_files(found))
            self._readers[code.id, name] = [path for path in found if path not in others]
        return self._readers[code.id, name]

    async def solution_tree(self, suite: ResolvedSuite, history: History) -> str | None:
        """Returns the workspace as the suite's solution has it. All variants share this tree."""
        if not suite.solution:
            return None
        revision = await history.revision(suite.solution, suite.repo)
        code = await self._read(revision.tree, foreign=bool(suite.repo))
        hidden = await self._hidden_tests(suite, code, history)
        tree, _ = await self._with_todays_setup(code, suite, hidden)
        return tree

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
        """Reads a suite's code. The agent works at its root if it lacks the project's folder."""
        if known := self._history_trees.get((tree, foreign)):
            return known
        entries, scope = await self.store.entries(tree), self.snapshot.scope
        if foreign and not any(is_within(path, scope.folder) for path in entries):
            within = (scope.relative(path) for path in scope.extra if is_within(path, scope.folder))
            scope = Scope(scope.layout, "", tuple(within))
        self._history_trees[tree, foreign] = await read_tree(self.store, tree, scope, entries)
        return self._history_trees[tree, foreign]

    async def workspace_tree(self, code: Tree, swap: Changes) -> str:
        """Returns the code with these changes of its set-up, and without the suites."""
        unseen = self._suite_files([*code.entries, *swap])
        return await self._edited(code.id, swap | dict.fromkeys(unseen))

    async def _edited(self, tree: str, changes: Changes) -> str:
        key = tree, frozenset(changes.items())
        if changes and key not in self._made:
            self._made[key] = await edit_tree(self.store, tree, changes)
        return self._made.get(key, tree)

    def _suite_files(self, entries: Iterable[str]) -> Iterator[str]:
        """Picks only the suites and their hidden tests, since testDir may also hold code."""
        hidden = tuple(f"{path}/" for path in self._hidden_paths)
        for path in entries:
            if f"{path}/".startswith(hidden) or (
                "test-" in path
                and posixpath.dirname(path) == self._test_dir
                and suite_name(Path(path))
            ):
                yield path


def _less(changes: Changes, paths: Iterable[str]) -> Changes:
    dropped = set(paths)
    return {path: entry for path, entry in changes.items() if path not in dropped}


async def snapshot_project(
    project: Project, layout: Layout, execute: Executor, store: Store | None = None
) -> ProjectSnapshot:
    """Call this within `using_store`, or `zelda clean` may drop the snapshot at any moment."""
    store = store or open_store(project.root, execute)
    snapshot = await take_snapshot(project, layout, store)
    return ProjectSnapshot(
        project, store, snapshot, await read_tree(store, snapshot.tree, snapshot.scope)
    )


def hidden_entries(
    suite: ResolvedSuite, code: Tree, source: dict[str, Entry], where: str
) -> dict[str, Entry | None]:
    """Picks a suite's hidden tests from `source`, by repository path. None removes a file."""
    found: dict[str, Entry | None] = {}
    for written in suite.hidden_tests:
        path = posixpath.normpath(
            posixpath.join(code.setup.scope.folder, written.replace("\\", "/"))
        )
        if not (files := {name: entry for name, entry in source.items() if is_within(name, path)}):
            raise ZeldaError(
                Code.HIDDEN_TESTS_NOT_FOUND,
                f"{suite.name}: hiddenTests lists {written}, which is not in {where}",
                "Put it there, under its path in the project. Ignored files don't count.",
            )
        if suite.solution:  # What the solution removed from a folder of tests would fail with it.
            found |= dict.fromkeys(name for name in code.entries if is_within(name, path))
        found |= files
    return found
