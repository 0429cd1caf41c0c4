"""The set-ups that a run tries, beside the working tree's."""

from collections.abc import Sequence
from dataclasses import dataclass

from zelda.config.nearest import nearest
from zelda.errors import Code, ZeldaError
from zelda.git import Entry
from zelda.operations.start import Start
from zelda.records.evaluation import WITHOUT, WORKING_TREE
from zelda.setup.leaving_out import Edits, safeguards, without
from zelda.setup.pieces import Piece, pieces
from zelda.workspace.history import History
from zelda.workspace.trees import Tree, edit_tree, read_tree


@dataclass(frozen=True)
class Variant:
    name: str
    tree: Tree
    """One that has this set-up. Its code plays no part."""


def working_tree(start: Start) -> Variant:
    return Variant(WORKING_TREE, start.working)


async def baseline(start: Start, history: History, against: str) -> Variant:
    if against == "none":
        edits: Edits = dict.fromkeys(start.setup.steering())
        return Variant("none", await _edited(start, edits | safeguards(start.setup)))
    revision = await history.revision(against)
    return Variant(
        f"ref:{against}", await read_tree(start.store, revision.tree, start.snapshot.scope)
    )


async def ablations(start: Start, names: Sequence[str]) -> list[Variant]:
    """Without `names`, one for every piece."""
    known = [piece for piece in pieces(start.setup) if piece.kind != "file"]
    if not known:
        raise ZeldaError(
            Code.PIECE_NOT_FOUND,
            "The project has no set-up to leave anything out of",
            "Write a CLAUDE.md, a rule or a skill. `zelda preview` shows what is loaded.",
        )
    chosen = {piece.id: piece for name in names for piece in _named(known, name)}
    return [
        Variant(WITHOUT + piece.id, await _edited(start, without(piece, start.setup)))
        for piece in chosen.values() or known
    ]


def _named(known: Sequence[Piece], name: str) -> list[Piece]:
    """By its id, by its name alone, or by a file or folder that holds it."""
    inner = (f"{name}#", f"{name.rstrip('/')}/")
    found = [piece for piece in known if piece.id == name]
    if found := found or [p for p in known if p.name == name or p.id.startswith(inner)]:
        return found
    ids = [piece.id for piece in known]
    meant = nearest(name, ids)
    remedy = f"Did you mean '{meant}'?" if meant else f"The pieces are: {', '.join(ids[:40])}."
    raise ZeldaError(Code.PIECE_NOT_FOUND, f"The set-up has no piece '{name}'", remedy)


async def _edited(start: Start, edits: Edits) -> Tree:
    entries = {
        path: None if content is None else Entry("100644", await start.store.write_blob(content))
        for path, content in edits.items()
    }
    tree = await edit_tree(start.store, start.working.id, entries)
    return await read_tree(start.store, tree, start.snapshot.scope)
