"""Faults in a set-up that Claude Code passes over in silence."""

import posixpath
from collections.abc import Iterator

from zelda.config.reader import read_document
from zelda.errors import Code
from zelda.setup.files import SetUp, imports, is_instructions
from zelda.setup.pieces import FRONT_MATTER, Piece, front_matter, pieces


def setup_faults(setup: SetUp) -> list[str]:
    return [*missing_imports(setup), *filter(None, map(front_matter_fault, pieces(setup)))]


def missing_imports(setup: SetUp) -> Iterator[str]:
    for path in setup.files:
        if path in setup.imported or any(map(is_instructions, setup.aliases(path))):
            for target in imports(path, setup.text(path)):
                # Without an extension it is more likely a handle or a package than a file.
                if posixpath.splitext(target)[1] and target not in setup.imported:
                    here, there = map(setup.scope.relative, (path, target))
                    yield f"{here} imports {there}, which is not in the agent's copy."


def front_matter_fault(piece: Piece) -> str | None:
    if piece.kind not in ("skill", "agent", "command", "rule"):
        return None
    text = piece.content.decode("utf-8-sig", errors="replace")
    if found := FRONT_MATTER.match(text):
        if faults := read_document(found[1], Code.SETUP_FILE_INVALID).findings:
            return f"{piece.id} has broken front matter: {faults[0].message}."
    elif text.lstrip().startswith("---"):
        return (
            f"{piece.id} has front matter that does not start on line 1 or does not end with ---."
        )
    if piece.kind in ("skill", "agent") and not front_matter(piece.content).get("description"):
        return f"{piece.id} has no description in its front matter, to say when to use it."
    return None
