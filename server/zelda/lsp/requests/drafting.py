"""Answer `zelda.server.draft`, which adds expectations to the project file in the editor."""

import asyncio
from collections.abc import Sequence

from lsprotocol import types
from pydantic import Field, NonNegativeInt

from zelda.commands.authoring import draft as drafting
from zelda.config.discovery import repository_root
from zelda.config.kinds import PROJECT
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.language.drafting.drafts import Draft, as_yaml
from zelda.language.setup_files.file import place_of
from zelda.lsp.buffers import OpenFiles
from zelda.lsp.client import EditorDialogue, offer, progress, supports
from zelda.lsp.requests.params import CommandParams
from zelda.lsp.state import ServerState
from zelda.process import execute
from zelda.report.json.base import PublicJson
from zelda.report.text import counted
from zelda.yamldoc.finding import Span, edited


class DraftParams(CommandParams):
    """These parameters say what to draft expectations for."""

    line: NonNegativeInt | None = Field(
        default=None, description="Only this line of `uri`, from 0. Without it, the whole set-up."
    )


class DraftedJson(PublicJson):
    """`zelda.server.draft` answers when the project file has the drafts."""

    names: list[str] = Field(description="The expectations that were added.")


async def draft(state: ServerState, params: DraftParams) -> DraftedJson:
    server, project = state.server, params.project
    drafter = await _drafter(state, project, params)
    added, said = list(drafter.by_rule), []
    if added:
        await _add(state, project, added, "")
        said.append(f"Drafted {counted(len(added), 'expectation')} by rule.")
    try:
        question = drafter.offer() if drafter.rest else None
    except ZeldaError as error:
        if not added:
            raise
        question = None
        said.append(f"The other lines need a model. {error.message}.")
    if question and await offer(server, types.MessageType.Info, question, "Ask", "Cancel") == "Ask":
        dialogue = EditorDialogue(server)
        async with progress(server, "the model is drafting"):
            found, cost = await drafter.by_model(dialogue, execute)
        if found.refusals:
            dialogue.warn(" ".join(["Left out.", *found.refusals]))
        if found.drafts:
            await _add(state, project, found.drafts, drafting.BY_A_MODEL)
        added += found.drafts
        said.append(drafting.outcome(found, cost))
    if added:
        said.append(f"Review {project.file.name}, and save it.")
    elif not question:
        said.append("There is no instruction without an expectation.")
    if said:
        EditorDialogue(server).notice(" ".join(said))
    return DraftedJson(names=[one.expectation.name for one in added])


async def _drafter(state: ServerState, project: Project, params: DraftParams) -> drafting.Drafter:
    files, root = OpenFiles(state.server), repository_root(project.root.resolve())
    written = drafting.expectations_in(project, files.read(project.file, PROJECT.parse_code))
    unsaved = {
        real.relative_to(root).as_posix(): files.text(path)
        for path in files
        if path.suffix == ".md" and (real := path.resolve()).is_relative_to(root)
    }
    only = None
    if params.line is not None:
        only = (place[1] if (place := place_of(params.path)) else "", params.line)
    return await asyncio.to_thread(
        lambda: drafting.Drafter(project, drafting.setup_to_draft(project, unsaved), written, only)
    )


async def _add(state: ServerState, project: Project, new: Sequence[Draft], comment: str) -> None:
    """Edit the client's text, so that nothing unsaved is lost and the drafts can be undone."""
    server, files = state.server, OpenFiles(state.server)
    document, uri = files.read(project.file, PROJECT.parse_code), files.uri(project.file)
    edit = drafting.edit_adding(project, document, new, comment)
    change = types.WorkspaceEdit(changes={uri: [files.positions(document.text).edit(edit)]})
    request = types.ApplyWorkspaceEditParams(change, "Draft expectations")
    can_edit = supports(server, "workspace.apply_edit")
    if not can_edit or not (await server.workspace_apply_edit_async(request)).applied:
        raise ZeldaError(
            Code.FILE_ACCESS_FAILED,
            f"The editor did not change {project.file.name}",
            f"Add these under `expect` yourself:\n{as_yaml(one.expectation for one in new)}",
        )
    if supports(server, "window.show_document.support"):
        start = edit.span.start + len(edit.text) - len(edit.text.lstrip())
        shown = files.positions(edited(document.text, [edit])).range(Span(start, start))
        await server.window_show_document_async(
            types.ShowDocumentParams(uri, take_focus=True, selection=shown)
        )
