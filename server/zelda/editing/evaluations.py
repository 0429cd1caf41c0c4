"""The stored evaluations that a `task_id` can name."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from zelda.config.discovery import is_file
from zelda.config.project import Project
from zelda.editing.cursor import AtValue
from zelda.editing.peek import names_in
from zelda.editing.sources import Source
from zelda.editing.suggestion import MOST_SUGGESTIONS, Suggestion, text_value

_TIME = re.compile(r"\d{4}-\d\d-\d\dT.*|$")


def result_file(project: Project, id: str) -> Path | None:
    folder = project.results_dir / id
    file = folder / "result.json"
    return file if folder.name == id and id != ".." and is_file(file) else None


def evaluation_ids(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    """Newest first."""
    typed = cursor.typed.casefold()
    names = [name for name in names_in(source.project.results_dir) if typed in name.casefold()]
    names.sort(key=lambda name: _TIME.findall(name)[0], reverse=True)
    stored = (name for name in names if result_file(source.project, name))
    for name in islice(stored, MOST_SUGGESTIONS):
        yield text_value(cursor, name, "reference", "evaluation")
