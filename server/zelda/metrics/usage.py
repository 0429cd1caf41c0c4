"""What the transcript shows of a set-up's pieces. No opinion of the judge's is in here."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from zelda.records.evaluation import PieceUse
from zelda.records.transcript import Transcript
from zelda.setup.files import SetUp
from zelda.setup.pieces import Piece, front_matter

OPTIONAL = ("skill", "agent", "mcp")
"""The kinds of piece that the agent chooses to use. Sections and rules are simply loaded."""
INSTRUCTIONS = ("section", "rule")


@dataclass(frozen=True)
class Usage:
    piece: Piece
    loaded: bool
    uses: int

    def as_record(self) -> PieceUse:
        uses = None if self.piece.kind in INSTRUCTIONS else self.uses
        return PieceUse(
            kind=self.piece.kind, tokens=self.piece.tokens, loaded=self.loaded, uses=uses
        )


def usage(
    setup: SetUp,
    pieces: Sequence[Piece],
    transcript: Transcript,
    prompt: str,
    changed: Iterable[str],
) -> list[Usage]:
    changed = list(changed)
    return [
        Usage(piece, _loaded(piece, setup, transcript, changed), _uses(piece, transcript, prompt))
        for piece in pieces
        if piece.kind != "file"
    ]


def _names(piece: Piece) -> set[str]:
    declared = front_matter(piece.content).get("name")
    return {piece.name, piece.name.replace("/", ":"), str(declared or piece.name)}


def _loaded(piece: Piece, setup: SetUp, transcript: Transcript, changed: list[str]) -> bool:
    loaded = transcript.loaded
    if piece.kind in INSTRUCTIONS:
        files = setup.aliases(piece.file)
        return any(file in loaded.instructions for file in files) or _matches(piece, files, changed)
    listed = {"agent": loaded.agents, "mcp": loaded.mcp_servers}.get(piece.kind)
    return not _names(piece).isdisjoint(
        loaded.skills + loaded.commands if listed is None else listed
    )


def _matches(rule: Piece, files: list[str], changed: list[str]) -> bool:
    """Claude Code loads a rule with `paths:` on reading a file, not when a command writes one."""
    paths = front_matter(rule.content).get("paths") if rule.kind == "rule" else None
    if not paths:
        return False
    from wcmatch import glob

    patterns = [str(path) for path in paths] if isinstance(paths, list) else [str(paths)]
    home = next(f"/{file}".partition("/.claude/")[0] for file in files if "/.claude/" in f"/{file}")
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.MATCHBASE
    relative = (posixpath.relpath(f"/{path}", home or "/") for path in changed)
    return any(glob.globmatch(path, patterns, flags=flags) for path in relative)


def _uses(piece: Piece, transcript: Transcript, prompt: str) -> int:
    calls, names = list(transcript.tool_calls()), _names(piece)
    if piece.kind == "mcp":
        server = "".join(c if c.isalnum() or c in "_-" else "_" for c in piece.name)
        return sum(call.tool_name.startswith(f"mcp__{server}__") for call in calls)
    if piece.kind in INSTRUCTIONS:
        return 0
    tools, key = (
        (("Agent", "Task"), "subagent_type") if piece.kind == "agent" else (("Skill",), "skill")
    )
    asked = [call.input for call in calls if call.tool_name in tools and not call.is_error]
    by_prompt = piece.kind != "agent" and any(prompt.split()[:1] == [f"/{name}"] for name in names)
    return by_prompt + sum(str(given.get(key)).lstrip("/") in names for given in asked)
