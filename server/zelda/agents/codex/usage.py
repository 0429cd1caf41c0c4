"""Reads from a Codex transcript which pieces of the set-up were loaded and used."""

import posixpath
import re
from collections.abc import Callable, Sequence

from zelda.agents.codex.skills import declared_name
from zelda.agents.codex.tools import actions_in
from zelda.records.actions import Action
from zelda.records.transcript import Transcript
from zelda.setup.files import SetUp
from zelda.setup.pieces import Piece, pieces
from zelda.setup.usage import INSTRUCTIONS, Usage


def usage_in(
    transcript: Transcript, setup: SetUp, prompt: str, changed: Sequence[str]
) -> list[Usage]:
    """A transcript does not tell of hooks, nor of what can never reach the model."""
    actions = [one for one in actions_in(transcript) if one.state != "stopped"]
    mentioned = set(re.findall(r"\$([\w:-]+)", prompt))
    usages = []
    for piece in pieces(setup):
        if piece.kind in ("file", "hook") or piece.reach.when == "never":
            continue
        if piece.kind in INSTRUCTIONS:
            usages.append(Usage(piece, _arrived(piece, setup, transcript, actions), 0))
            continue
        is_call = calls_of(piece, setup)
        uses = sum(is_call(one.helper, one.subject) for one in actions if one.helper)
        if piece.kind == "skill":
            name = declared_name(setup, piece.file) or piece.name
            uses += name in mentioned
            loaded = piece.reach.when == "start" and name in transcript.loaded.skills
        else:  # Codex does not report its sub-agents.
            loaded = piece.kind == "agent" or piece.name in transcript.loaded.mcp_servers
        usages.append(Usage(piece, loaded or uses > 0, uses))
    return usages


def calls_of(piece: Piece, setup: SetUp) -> Callable[[str, str], bool]:
    """Returns a test of whether an action's `helper` and `subject` show a use of the piece."""
    if piece.kind == "mcp":
        starts = (f"{piece.name}__", re.sub(r"\W", "_", piece.name) + "__")
        return lambda helper, subject: helper == "mcp" and subject.startswith(starts)
    names = names_of(piece, setup)
    return lambda helper, subject: helper == piece.kind and subject in names


def names_of(piece: Piece, setup: SetUp) -> set[str]:
    """A skill goes by its folder, since that is all which the reading of its file shows."""
    if piece.kind == "skill":
        return {posixpath.basename(posixpath.dirname(name)) for name in setup.aliases(piece.file)}
    return {(piece.kind == "agent" and declared_name(setup, piece.file)) or piece.name}


def _arrived(piece: Piece, setup: SetUp, transcript: Transcript, actions: Sequence[Action]) -> bool:
    names = setup.aliases(piece.file)
    if piece.reach.when == "asked":
        shown = tuple(map(setup.scope.relative, names))
        return any(name in one.subject for one in actions if one.kind == "ran" for name in shown)
    text = setup.text(piece.file)
    for fault in setup.reading.faults:
        is_cut = fault.file == piece.file and fault.cause == "too-large"
        if is_cut and piece.lines and piece.lines.start > text.count("\n", 0, fault.span.start):
            return False
    # Codex does not report a file that its configuration names in place of its own instructions.
    return bool(set(names) & set(transcript.loaded.instructions)) or (
        piece.file in setup.imported and piece.reach.when == "start"
    )
