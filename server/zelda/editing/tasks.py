"""References in a run.yaml that lead to no evaluation."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from zelda.config.discovery import files_in, is_file
from zelda.config.document import Document
from zelda.config.finding import Finding, replacement
from zelda.config.kinds import RUN
from zelda.config.rewriting import as_text
from zelda.editing.sources import Source
from zelda.errors import Code


def unknown_tasks(source: Source, document: Document) -> Iterator[Finding]:
    tasks = document.get("tasks")
    if source.kind is not RUN or not tasks:
        return
    results = source.project.results_dir
    stored = cache(lambda: [each.name for each in files_in(results) if _exists(results, each.name)])
    for index, task in enumerate(tasks.items or ()):
        entry = (task.entries or {}).get("task_id")
        if not entry or not isinstance(id := entry.value.value, str) or _exists(results, id):
            continue
        remedy, fix = "`zelda list` shows the evaluations and their ids.", None
        longer = [name for name in stored() if id and name.startswith(id)]
        if len(longer) == 1:
            remedy = f"Did you mean {longer[0]}?"
            fix = replacement(entry.value.span, as_text(longer[0]))
        message = f"no evaluation in {source.project.config.results_dir} has the id '{id}'"
        path = ("tasks", index, "task_id")
        yield Finding(Code.TASK_NOT_FOUND, message, remedy, entry.value.span, path, "warning", fix)


def _exists(results: Path, id: str) -> bool:
    return Path(id).name == id and id != ".." and is_file(results / id / "result.json")
