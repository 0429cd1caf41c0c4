"""Results on the set-up's own lines: lenses above each piece, and a hover on its first line."""

import asyncio
from pathlib import Path

from lsprotocol import types

from zelda.config.project import Project
from zelda.lsp.session import Session
from zelda.operations.open_setup import OpenSetUp, differs_from_head, open_setup
from zelda.process import execute
from zelda.report.annotations import piece_notes
from zelda.report.markdown import escaped
from zelda.setup.pieces import Piece

_NOUNS = {"agent": "sub-agent"}


async def lenses(
    session: Session, projects: list[Project], file: Path, text: str
) -> list[types.CodeLens]:
    found = []
    for opened in await _opened(session, projects, file, text):
        project = {"uri": opened.project.root.as_uri()}
        # A file above several projects belongs to each one's set-up.
        whose = f"{opened.project.root.name.replace('$(', '$ (')}: " * (len(projects) > 1)
        if session.trusted and await differs_from_head(opened, execute):
            question = project | {"against": "HEAD", "confirm": True}
            found.append(_lens(0, f"{whose}Did this edit help?", "run", question))
        for piece in opened.pieces:
            notes = piece_notes(piece, session.watcher.takeaways(opened.project))
            run = next((note.run_id for note in reversed(notes) if note.run_id), None)
            facts = whose + " · ".join(note.brief for note in notes)
            found.append(_lens(_line(piece), facts, run and "showRun", project | {"runId": run}))
            offer = f"Test without this {_NOUNS.get(piece.kind, piece.kind)}"
            without = project | {"ablate": [piece.id], "confirm": True}
            found.append(_lens(_line(piece), offer, "run", without))
    return found


async def hover(session: Session, projects: list[Project], file: Path, text: str, line: int) -> str:
    return "\n\n".join(
        f"**{escaped(piece.id)}** in {escaped(opened.project.root.name)}\n"
        + "".join(
            f"\n- {note.markdown}"
            for note in piece_notes(piece, session.watcher.takeaways(opened.project))
        )
        for opened in await _opened(session, projects, file, text)
        for piece in opened.pieces
        if _line(piece) == line
    )


async def _opened(
    session: Session, projects: list[Project], file: Path, text: str
) -> list[OpenSetUp]:
    found = []
    for project in projects:
        if opened := await asyncio.to_thread(open_setup, project, file, text):
            await session.watcher.look(project)
            found.append(opened)
    return found


def _line(piece: Piece) -> int:
    return piece.lines.start if piece.lines else 0


def _lens(line: int, title: str, command: str | None, argument: object) -> types.CodeLens:
    """Without a command it is only a label."""
    at = types.Position(line, 0)
    action = types.Command(title=title, command="")
    if command:
        action = types.Command(title=title, command=f"zelda.server.{command}", arguments=[argument])
    return types.CodeLens(types.Range(at, at), action)
