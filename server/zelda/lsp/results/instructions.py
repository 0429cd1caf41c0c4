"""Find what is known of each instruction in an open file, for hints and hovers."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from zelda.config.discovery import find_project_file
from zelda.config.project import Project
from zelda.language.projects import stamps
from zelda.lsp.buffers import OpenFiles, Positions, path_of
from zelda.lsp.state import ServerState

if TYPE_CHECKING:
    from zelda.language.setup_files.file import SetUpFile
    from zelda.report.editor.annotations import Note


async def instruction_notes(state: ServerState, uri: str) -> "dict[int, Note]":
    """Give a note for each line that has one. Lines count from 0."""
    path = path_of(uri)
    if not path or path.suffix not in (".md", ".mdx"):
        return {}
    projects = await state.owners(path)
    # A file above several projects has no one set of expectations.
    project = projects[0] if len(projects) == 1 else None
    runs = [run for run in state.watcher.digests(project) if run.adherence] if project else []
    if not runs and not state.shows_sessions:
        return {}
    if not (opened := await state.setup_checker.ask(uri, lambda file, positions: file)):
        return {}
    hashes = await _todays_hashes(state, project, path) if project and runs else None
    audit = None
    if state.shows_sessions:
        folder = project.root if project else opened.repository.root / opened.setup.scope.folder
        saved = stamps(filter(None, [find_project_file(folder)]))
        saved |= stamps(opened.repository.root / file for file in opened.setup.files)
        audit = state.audits.latest(folder, saved)

    def notes(file: "SetUpFile", positions: Positions) -> "dict[int, Note]":
        from zelda.report.editor.instructions import notes_on_lines

        written = (project.config.expect if project else None) or []
        return notes_on_lines(file.setup, file.path, written, audit, runs, hashes)

    return await state.setup_checker.ask(uri, notes) or {}


async def _todays_hashes(state: ServerState, project: Project, file: Path) -> dict[str, str]:
    from zelda.commands.open_setup import open_setup, todays_hashes
    from zelda.process import execute

    opened = await asyncio.to_thread(open_setup, project, file, OpenFiles(state.server).text(file))
    return await todays_hashes(project, execute if state.trusted else None, opened)
