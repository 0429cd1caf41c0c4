"""A file of the set-up as an editor has it: its pieces, and whether the set-up has been edited."""

import codecs
import contextlib
from dataclasses import dataclass
from pathlib import Path

from zelda.config.project import Project
from zelda.errors import ZeldaError
from zelda.git import Checkout
from zelda.process import Executor
from zelda.setup.files import SetUp
from zelda.setup.pieces import Piece, pieces
from zelda.workspace.on_disk import place_of, read_setup, repository_root

_ANYWHERE = [f":(glob)**/{name}" for name in ("CLAUDE.md", "AGENTS.md", ".mcp.json", ".claude/**")]


@dataclass(frozen=True)
class OpenSetUp:
    project: Project
    setup: SetUp
    pieces: list[Piece]
    """Those in the open file."""
    unsaved: bool


def open_setup(project: Project, file: Path, text: str) -> OpenSetUp | None:
    """None where the file is no part of the project's set-up."""
    if not (path := place_of(file, repository_root(project))):
        return None
    saved = is_saved(file, text)
    stored = _stored(file)
    # Editors keep the mark out of their text, and put it back when they save.
    mark = codecs.BOM_UTF8 * stored.startswith(codecs.BOM_UTF8)
    content = stored if saved else mark + text.removeprefix("\ufeff").encode(errors="replace")
    setup = read_setup(project, path, content)
    if path not in setup.steering():
        return None
    own = [piece for piece in pieces(setup) if piece.file == path and piece.kind != "file"]
    return OpenSetUp(project, setup, own, not saved)


def is_saved(file: Path, text: str) -> bool:
    """An editor may have made a file's line endings all alike."""
    stored = _stored(file).decode("utf-8-sig", errors="replace")
    return stored.splitlines() == text.removeprefix("\ufeff").splitlines()


def _stored(file: Path) -> bytes:
    with contextlib.suppress(OSError):
        return file.read_bytes()
    return b""


async def differs_from_head(opened: OpenSetUp, execute: Executor) -> bool:
    """False too without git, or before the first commit: there is nothing to compare with."""
    setup, steering = opened.setup, opened.setup.steering()
    with contextlib.suppress(ZeldaError):
        checkout = await Checkout.around(opened.project.root.resolve(), execute)
        if checkout and await checkout.resolve("HEAD"):
            if opened.unsaved:
                return True
            elsewhere = [path for path in steering if not setup.scope.holds(path)]
            named = [f":(literal){path}" for path in (*setup.scope.extra, *elsewhere)]
            changed = await checkout.uncommitted([*_ANYWHERE, *named])
            return any(setup.scope.holds(path) or path in steering for path in changed)
    return False
