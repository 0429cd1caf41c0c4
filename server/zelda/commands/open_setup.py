"""Finds the pieces of a file that an editor has open, and how the set-up has been edited."""

import asyncio
import codecs
import contextlib
from dataclasses import dataclass
from pathlib import Path

from zelda.agents.registry import agent_of
from zelda.config.discovery import repository_root
from zelda.config.project import Project
from zelda.errors import ZeldaError
from zelda.git import Checkout
from zelda.process import Executor
from zelda.setup.files import SetUp
from zelda.setup.pieces import Piece, file_pieces, pieces
from zelda.workspace.on_disk import place_of, read_setup, read_whole_setup

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


@dataclass(frozen=True)
class OpenSetUp:
    project: Project
    setup: SetUp
    pieces: list[Piece]
    """These are the pieces in the open file."""
    unsaved: bool
    path: str
    """This is the open file, relative to the repository."""


@dataclass(frozen=True)
class Edit:
    """Says which edit of the set-up there is to test, by the ref that lacks it."""

    against: str
    name: str
    """This is the subject of a sentence, such as "the last commit"."""


def open_setup(project: Project, file: Path, text: str) -> OpenSetUp | None:
    """Returns None where the file is no part of the project's set-up."""
    if not (path := place_of(file, repository_root(project.root.resolve()))):
        return None
    saved = is_saved(file, text)
    stored = _stored(file)
    # Editors keep the mark out of their text, and put it back when they save.
    mark = codecs.BOM_UTF8 if stored.startswith(codecs.BOM_UTF8) else b""
    content = stored if saved else mark + text.removeprefix("\ufeff").encode(errors="replace")
    setup = read_setup(project, agent_of(project.config.execution).layout, path, content)
    if path not in setup.steering():
        return None
    own = [piece for piece in file_pieces(setup, path) if piece.kind != "file"]
    return OpenSetUp(project, setup, own, not saved, path)


def is_saved(file: Path, text: str) -> bool:
    """An editor may have made a file's line endings all alike."""
    stored = _stored(file).decode("utf-8-sig", errors="replace")
    return stored.splitlines() == text.removeprefix("\ufeff").splitlines()


def _stored(file: Path) -> bytes:
    with contextlib.suppress(OSError):
        return file.read_bytes()
    return b""


async def todays_setup(
    project: Project, execute: Executor | None, opened: OpenSetUp | None = None
) -> SetUp:
    """Reads the set-up as a launch would record it. Without an executor, git is not asked."""
    listed = None
    with contextlib.suppress(ZeldaError):
        if execute and (checkout := await Checkout.around(project.root.resolve(), execute)):
            listed = await checkout.files()
    edited = {opened.path: opened.setup.files[opened.path]} if opened and opened.unsaved else {}
    return await asyncio.to_thread(
        read_whole_setup, project, agent_of(project.config.execution).layout, listed, edited
    )


async def todays_hashes(
    project: Project, execute: Executor | None, opened: OpenSetUp | None = None
) -> dict[str, str]:
    setup = await todays_setup(project, execute, opened)
    return await asyncio.to_thread(lambda: {piece.id: piece.sha256 for piece in pieces(setup)})


async def latest_edit(
    project: Project, setup: SetUp, execute: Executor, *, unsaved: bool = False
) -> Edit | None:
    """Finds the uncommitted edit, or else that of the branch, or else that of the last commit.

    Without git or a first commit there is none.
    """
    steering = setup.steering()
    elsewhere = [path for path in steering if not setup.scope.holds(path)]
    entries = setup.scope.layout.entry_names
    paths = [f":(glob)**/{name}{below}" for name in entries for below in ("", "/**")]
    paths += [f":(literal){path}" for path in (*setup.scope.extra, *elsewhere)]

    def touches_it(changed: list[str]) -> bool:
        return any(setup.scope.holds(path) or path in steering for path in changed)

    with contextlib.suppress(ZeldaError):
        checkout = await Checkout.around(project.root.resolve(), execute)
        if not (checkout and (head := await checkout.resolve("HEAD"))):
            return None
        if unsaved or touches_it(await checkout.uncommitted(paths)):
            return Edit("HEAD", "this edit")
        if not (parent := await checkout.resolve("HEAD~1")):
            return None
        base = await checkout.fork_point(_MAIN_BRANCHES)
        has_forked = base and base not in (head, parent)
        if base and has_forked and touches_it(await checkout.committed_since(base, paths)):
            return Edit(base[:12], "this branch")
        if touches_it(await checkout.committed_since(parent, paths)):
            return Edit("HEAD~1", "the last commit")
    return None
