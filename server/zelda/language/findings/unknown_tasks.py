"""Reports references in a run.yaml that lead to no evaluation."""

from collections.abc import Iterator
from functools import cache

from zelda.config.discovery import files_in
from zelda.config.kinds import RUN
from zelda.errors import Code
from zelda.language.completion.names import result_file
from zelda.language.sources import Source
from zelda.yamldoc.document import Document
from zelda.yamldoc.editing import as_text
from zelda.yamldoc.finding import Finding, replacement


def unknown_tasks(source: Source, document: Document) -> Iterator[Finding]:
    tasks = document.get("tasks")
    if source.kind is not RUN or not tasks:
        return
    project = source.project
    stored = cache(
        lambda: [f.name for f in files_in(project.results_dir) if result_file(project, f.name)]
    )
    for index, task in enumerate(tasks.items or ()):
        entry = (task.entries or {}).get("task_id")
        if not entry or not isinstance(id := entry.value.value, str) or result_file(project, id):
            continue
        remedy, fix = "`zelda list` shows the evaluations and their ids.", None
        longer = [name for name in stored() if id and name.startswith(id)]
        if len(longer) == 1:
            remedy = f"Did you mean {longer[0]}?"
            fix = replacement(entry.value.span, as_text(longer[0]))
        message = f"no evaluation in {source.project.config.results_dir} has the id '{id}'"
        path = ("tasks", index, "task_id")
        yield Finding(Code.TASK_NOT_FOUND, message, remedy, entry.value.span, path, "warning", fix)
