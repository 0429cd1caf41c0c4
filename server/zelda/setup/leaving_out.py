"""A set-up without one piece, or without all of them."""

import json
import posixpath

from zelda.setup.files import SetUp, is_within
from zelda.setup.mcp import settings
from zelda.setup.pieces import Piece

Edits = dict[str, bytes | None]
"""New content for each path; None removes it."""


def without(piece: Piece, setup: SetUp) -> Edits:
    content = setup.files[piece.file]
    if piece.lines is not None:
        lines = content.splitlines(keepends=True)
        return {piece.file: b"".join(lines[: piece.lines.start] + lines[piece.lines.stop :])}
    if piece.kind == "mcp":
        config = json.loads(setup.text(piece.file))
        del config["mcpServers"][piece.name]
        return {piece.file: json.dumps(config, indent=2).encode()}
    folder = posixpath.dirname(piece.file) if piece.kind == "skill" else piece.file
    return dict.fromkeys(path for path in setup.steering() if is_within(path, folder))


def safeguards(setup: SetUp) -> Edits:
    """What stays when nothing else does: an experiment must not unlock what the team forbids."""
    permissions = settings(setup).get("permissions")
    if not (isinstance(permissions, dict) and permissions.get("deny")):
        return {}
    kept = json.dumps({"permissions": {"deny": permissions["deny"]}}, indent=2)
    return {posixpath.join(setup.scope.folder, ".claude/settings.json"): kept.encode()}
