"""Offer to draft an expectation, as a quick fix on an instruction's line."""

from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types

from zelda.config.discovery import find_project_file
from zelda.config.kinds import PROJECT
from zelda.language.sources import load_project_leniently
from zelda.lsp.buffers import OpenFiles, Positions, path_of
from zelda.lsp.state import ServerState

if TYPE_CHECKING:
    from zelda.language.setup_files.file import SetUpFile


async def offers_to_draft(
    state: ServerState, params: types.CodeActionParams
) -> list[types.CodeAction]:
    uri, line = params.text_document.uri, params.range.start.line
    path = path_of(uri) or Path()
    if not state.trusted or path.suffix != ".md" or not (project := find_project_file(path.parent)):
        return []
    document = OpenFiles(state.server).read(project, PROJECT.parse_code)
    written = load_project_leniently(project, lambda path, code: document).config.expect or []
    # A model could be asked about any line, and a light bulb on each would be in the way.
    is_asked_for = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic

    def title(file: "SetUpFile", positions: Positions) -> str | None:
        from zelda.language.drafting.open_lines import by_rule, open_lines

        if by_rule(file.setup, written, (file.path, line)):
            return "Draft an expectation"
        if is_asked_for and open_lines(file.setup, written, (file.path, line)):
            return "Draft an expectation with the judge's model…"
        return None

    if not (offered := await state.setup_checker.ask(uri, title)):
        return []
    command = types.Command(offered, "zelda.server.draft", arguments=[{"uri": uri, "line": line}])
    return [types.CodeAction(offered, kind=types.CodeActionKind.QuickFix, command=command)]
