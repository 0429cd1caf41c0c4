"""Takes the pieces that a confirmed trim can do without out of the project."""

import os
from pathlib import Path

from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.git import Entry, Store
from zelda.process import Executor
from zelda.records.results import Results
from zelda.report.decision.trim import summarise_trim
from zelda.report.text import listed
from zelda.runs.ids import find_id
from zelda.runs.status import Run, read_run
from zelda.workspace.apply import apply_patch
from zelda.workspace.places import open_store, repository_of
from zelda.workspace.workspace import explain_missing_snapshot


def trim_named(project: Project, name: str) -> Run | None:
    """Returns the trim that `name` stands for. To `apply`, `latest` is always an evaluation."""
    results = Results(project.results_dir)
    if name == "latest":
        return None
    id = find_id(results, name, "evaluation", "run")
    return read_run(results, id) if results.run(id).trim.exists() else None


async def apply_trim(project: Project, run: Run, execute: Executor, *, dry_run: bool) -> bytes:
    """Returns the patch. It is made anew, because secrets are blanked in the one for reports."""
    plan, trim, summary = run.trim_plan, run.trim, summarise_trim(run)
    assert plan and trim and summary
    if not trim.confirmed:
        step = summary.step
        raise _refusal(
            f"the trim of {run.id} is not confirmed\n{summary.headline}",
            f"{step.text} `{step.command}`" if step.command else step.text,
        )
    store = open_store(project.root, execute)
    trees = plan.snapshot, plan.trimmed[len(trim.stages)]
    with explain_missing_snapshot(store):
        patch, changes = await store.diff(*trees), await store.changes(*trees)
    root = repository_of(project.root, plan.project_folder)
    # git would merge the patch with an edit elsewhere in a file, but no trial had that edit.
    edited = [path for path, (old, _) in changes.items() if not await _is(root / path, old, store)]
    if edited and all([await _is(root / path, new, store) for path, (_, new) in changes.items()]):
        raise _refusal("the project has this trim already", "There is nothing more to do.")
    if edited:
        raise _refusal(
            f"{listed(edited)} changed since {run.id} began",
            f"Undo that change, or trim again. `zelda show {run.id}` lists what could go.",
        )
    await apply_patch(patch, store.over(root), plan.project_folder, dry_run=dry_run)
    return patch


async def _is(file: Path, entry: Entry | None, store: Store) -> bool:
    """Tells whether the file on disk is this entry. None stands for no file."""
    if entry is None or not (file.is_symlink() or file.is_file()):
        return entry is None and not os.path.lexists(file)
    content = os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()
    return [content] == await store.read_blobs([entry.blob])


def _refusal(cause: str, remedy: str) -> ZeldaError:
    return ZeldaError(Code.APPLY_FAILED, f"Nothing was applied: {cause}", remedy)
