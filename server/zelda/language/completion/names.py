"""Completes the names of models and the ids of stored evaluations."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from zelda.config.discovery import is_file
from zelda.config.kinds import PROJECT
from zelda.config.project import Project
from zelda.language.agent import agent_for
from zelda.language.completion.cursor import AtValue
from zelda.language.completion.suggestion import MOST_SUGGESTIONS, Suggestion, text_value
from zelda.language.sources import Source, names_in


def model_names(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    """Suggests the aliases and the models that the project uses. Any other name is valid too."""
    config = source.project.config
    in_use = {("execution", "model"): config.execution.model, ("judgeModel",): config.judge_model}
    names = dict(agent_for(source.project).model_aliases)
    for path, name in in_use.items():
        being_typed = source.kind is PROJECT and path == cursor.path
        if name and name.isprintable() and not being_typed:
            names.setdefault(name, f"The project's {'.'.join(path)}")
    for name, meaning in names.items():
        yield text_value(cursor, name, "value", meaning)


_TIME = re.compile(r"\d{4}-\d\d-\d\dT.*|$")


def result_file(project: Project, id: str) -> Path | None:
    """Returns the result file of the evaluation with this id, or None if there is none."""
    folder = project.results_dir / id
    file = folder / "result.json"
    return file if folder.name == id and id != ".." and is_file(file) else None


def evaluation_ids(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    """Suggests the stored evaluations that a `task_id` can name, newest first."""
    typed = cursor.typed.casefold()
    names = [name for name in names_in(source.project.results_dir) if typed in name.casefold()]
    names.sort(key=lambda name: _TIME.findall(name)[0], reverse=True)
    stored = (name for name in names if result_file(source.project, name))
    for name in islice(stored, MOST_SUGGESTIONS):
        yield text_value(cursor, name, "reference", "evaluation")
