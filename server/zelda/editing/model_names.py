"""Completion of model names. They are only offers: any name is accepted."""

from collections.abc import Iterator

from zelda.config.kinds import PROJECT
from zelda.editing.cursor import AtValue
from zelda.editing.sources import Source
from zelda.editing.suggestion import Suggestion, text_value

# Full names go out of date between releases, so those come from the project instead.
_ALIASES = {
    "sonnet": "The latest Sonnet: for most tasks",
    "opus": "The latest Opus: for the hardest tasks",
    "haiku": "The latest Haiku: fast and cheap",
}


def model_names(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    config = source.project.config
    in_use = {("execution", "model"): config.execution.model, ("judgeModel",): config.judge_model}
    names = dict(_ALIASES)
    for path, name in in_use.items():
        being_typed = source.kind is PROJECT and path == cursor.path
        if name and name.isprintable() and not being_typed:
            names.setdefault(name, f"The project's {'.'.join(path)}")
    for name, meaning in names.items():
        yield text_value(cursor, name, "value", meaning)
