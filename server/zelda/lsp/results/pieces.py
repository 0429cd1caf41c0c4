"""Show results on the set-up's own lines, as lenses above each piece and as a hover."""

import asyncio
from pathlib import Path

from lsprotocol import types

from zelda.commands.open_setup import OpenSetUp, latest_edit, open_setup, todays_hashes
from zelda.config.project import Project
from zelda.lsp.state import ServerState
from zelda.process import execute
from zelda.report.editor.annotations import edit_note, piece_notes
from zelda.report.markdown import escaped
from zelda.setup.pieces import Piece

_NOUNS = {"agent": "sub-agent"}


async def piece_lenses(
    state: ServerState, projects: list[Project], file: Path, text: str
) -> list[types.CodeLens]:
    found = []
    for opened in await _opened(state, projects, file, text):
        project = {"uri": opened.project.root.as_uri()}
        # A file above several projects belongs to each one's set-up.
        name = opened.project.root.name.replace("$(", "$ (")
        whose = f"{name}: " if len(projects) > 1 else ""
        today = await _today(state, opened)
        found += await _edit_lenses(state, opened, today, whose)
        if state.trusted and sum(piece.reach.unprompted for piece in opened.pieces) > 1:
            whole = project | {"trim": [opened.pieces[0].id.partition("#")[0]], "confirm": True}
            found.append(_lens(0, f"{whose}Trim this file", "run", whole))
        for piece in opened.pieces:
            if piece.reach.when == "never":
                said = f"{whose}never reaches the model: {piece.reach.detail}".replace("$(", "$ (")
                found.append(_lens(_line(piece), said, None, None))
                continue
            notes = piece_notes(piece, state.watcher.digests(opened.project), today)
            run = next((note.run_id for note in reversed(notes) if note.run_id), None)
            facts = whose + " · ".join(note.brief for note in notes)
            found.append(_lens(_line(piece), facts, run and "showRun", project | {"runId": run}))
            noun = "opening text" if piece.id.endswith("/") else _NOUNS.get(piece.kind, piece.kind)
            offer = f"Test without this {noun}"
            without = project | {"ablate": [piece.selector], "confirm": True}
            found.append(_lens(_line(piece), offer, "run", without))
    return found


async def _edit_lenses(
    state: ServerState, opened: OpenSetUp, today: dict[str, str], whose: str
) -> list[types.CodeLens]:
    """Give the last advice on an edit, and offer a run unless that advice is about today's."""
    project, found = {"uri": opened.project.root.as_uri()}, []
    edit = None
    if state.trusted:
        edit = await latest_edit(opened.project, opened.setup, execute, unsaved=opened.unsaved)
    if last := edit_note(state.watcher.digests(opened.project), today):
        note, run = last
        if edit or run.hashes == today:
            found.append(_lens(0, whose + note.brief, "showRun", project | {"runId": run.run_id}))
        if run.hashes == today and not run.scripted:
            return found
    if edit:
        question = project | {"against": edit.against, "confirm": True}
        found.append(_lens(0, f"{whose}Did {edit.name} help?", "run", question))
    return found


async def _today(state: ServerState, opened: OpenSetUp) -> dict[str, str]:
    """Only a comparison needs the whole set-up to be read."""
    if not any(run.effects or run.edit for run in state.watcher.digests(opened.project)):
        return {}
    return await todays_hashes(opened.project, execute if state.trusted else None, opened)


async def piece_hover(
    state: ServerState, projects: list[Project], file: Path, text: str, line: int
) -> str:
    parts = []
    for opened in await _opened(state, projects, file, text):
        for piece in (piece for piece in opened.pieces if _line(piece) == line):
            runs, today = state.watcher.digests(opened.project), await _today(state, opened)
            notes = "".join(f"\n- {note.markdown}" for note in piece_notes(piece, runs, today))
            parts.append(f"**{escaped(piece.id)}** in {escaped(opened.project.root.name)}\n{notes}")
    return "\n\n".join(parts)


async def _opened(
    state: ServerState, projects: list[Project], file: Path, text: str
) -> list[OpenSetUp]:
    found = []
    for project in projects:
        if opened := await asyncio.to_thread(open_setup, project, file, text):
            await state.watcher.look(project)
            found.append(opened)
    return found


def _line(piece: Piece) -> int:
    return piece.lines.start if piece.lines else 0


def _lens(line: int, title: str, command: str | None, argument: object) -> types.CodeLens:
    """Make a lens, which is only a label if it has no command."""
    at = types.Position(line, 0)
    action = types.Command(title=title, command="")
    if command:
        action = types.Command(title=title, command=f"zelda.server.{command}", arguments=[argument])
    return types.CodeLens(types.Range(at, at), action)
