"""Dim the pieces that a confirmed trim can do without, and offer to remove them."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from zelda.commands.open_setup import open_setup
from zelda.config.project import Project
from zelda.experiment.digest import RunDigest
from zelda.report.editor.annotations import needless, trim_sentence
from zelda.setup.pieces import Piece, file_pieces

_CODE = "PIECE_CAN_GO"


@dataclass(frozen=True)
class Dimmed:
    diagnostic: types.Diagnostic
    removal: types.TextEdit | None
    """Only a section can be removed by an edit of the text."""


async def dimmed(project: Project, runs: list[RunDigest], file: Path, text: str) -> list[Dimmed]:
    def find() -> list[Dimmed]:
        opened = open_setup(project, file, text)
        if not (opened and opened.pieces):
            return []
        # Removing one section can change how the others are cut, so all depths are searched.
        pieces = list(file_pieces(opened.setup, opened.pieces[0].file, any_depth=True))
        return [_dim(*one, text) for one in needless(pieces, runs)]

    return await asyncio.to_thread(find)


def _dim(piece: Piece, id: str, run: RunDigest, text: str) -> Dimmed:
    lines = piece.lines or range(len(text.encode(errors="replace").splitlines()))
    start = types.Position(lines.start, 0)
    place = types.Range(start, types.Position(lines.stop, 0))
    said = trim_sentence(id, run)
    if not piece.lines:
        said += f" `zelda apply {run.run_id}` removes it."
    # The range ends in the last line, or the next heading would offer this fix too. A line has
    # no more characters than bytes, and the protocol takes a larger number for its end.
    last = piece.content.splitlines() if piece.lines else text.encode(errors="replace").splitlines()
    end = types.Position(lines.start + len(last) - 1, len(last[-1]))
    diagnostic = types.Diagnostic(
        range=types.Range(start, end),
        message=said,
        severity=types.DiagnosticSeverity.Hint,
        code=_CODE,
        source="zelda",
        tags=[types.DiagnosticTag.Unnecessary],
    )
    return Dimmed(diagnostic, types.TextEdit(place, "") if piece.lines else None)


def removals(found: list[Dimmed], params: types.CodeActionParams) -> list[types.CodeAction]:
    def action(title: str, chosen: list[Dimmed]) -> types.CodeAction:
        edits = [one.removal for one in chosen if one.removal]
        return types.CodeAction(
            title=title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[one.diagnostic for one in chosen],
            edit=types.WorkspaceEdit(changes={params.text_document.uri: edits}),
        )

    sections = [one for one in found if one.removal]
    line = params.range.start.line
    here = [
        one
        for one in sections
        if one.diagnostic.range.start.line <= line <= one.diagnostic.range.end.line
    ]
    actions = [action("Remove this section", here)] if here else []
    if here and len(sections) > 1:
        actions.append(action(f"Remove all {len(sections)} sections that can go", sections))
    return actions
