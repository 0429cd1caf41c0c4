"""Where a key or value leads: to the project's value that it overrides, or to a file."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from zelda.config.discovery import is_file
from zelda.config.document import Document
from zelda.config.finding import KeyPath, Span
from zelda.config.kinds import PROJECT, SUITE
from zelda.config.schema import completes, schema_at, schema_of
from zelda.editing.evaluations import result_file
from zelda.editing.in_force import MAX_TURNS, TASK_SIZE
from zelda.editing.peek import names_in
from zelda.editing.pointer import Pointed, pointed_at
from zelda.editing.sources import Read, Source

_MOST_FILES = 50
# Either of the two overrides the other.
_RIVALS: dict[KeyPath, tuple[str, ...]] = {MAX_TURNS: TASK_SIZE, TASK_SIZE: MAX_TURNS}


@dataclass(frozen=True)
class Target:
    """`span` lies in `text`. Both are empty for the top of a file."""

    file: Path
    text: str
    span: Span


@dataclass(frozen=True)
class Definition:
    origin: Span
    targets: list[Target]


def definition(source: Source, document: Document, offset: int, read: Read) -> Definition | None:
    """Where both apply, a key leads to what it overrides, and its value to the file."""
    pointed = pointed_at(document.root, offset)
    if pointed is None:
        return None
    overridden, files = _overridden(source, pointed, read), _files(source, document, pointed)
    targets = (overridden or files) if pointed.is_key else (files or overridden)
    return Definition(pointed.node.span, targets) if targets else None


def _overridden(source: Source, pointed: Pointed, read: Read) -> list[Target]:
    if source.kind is not SUITE or not schema_at(schema_of(PROJECT.model), pointed.path):
        return []
    project = read(source.project.file, PROJECT.parse_code)
    for path in (pointed.path, _RIVALS.get(pointed.path)):
        if path and project.get(*map(str, path)):
            key, value = project.locate(path)
            is_block = value.entries is not None or value.items is not None or value.value is None
            span = key.span if key and is_block else value.span
            return [Target(source.project.file, project.text, span)]
    return []


def _files(source: Source, document: Document, pointed: Pointed) -> list[Target]:
    value = document.locate(pointed.path)[1].value
    if not isinstance(value, str) or not value:
        return []
    files: list[Path] = []
    match completes(schema_at(schema_of(source.kind.model), pointed.path)):
        case "evaluation":
            files = list(filter(None, [result_file(source.project, value)]))
        case "path" | "folder" | "agentbox":
            # An editor cannot open a folder, so that leads to the files in it.
            path = source.project.path(value)
            inside = (path / name for name in names_in(path) if not name.startswith("."))
            files = [path] if is_file(path) else list(islice(filter(is_file, inside), _MOST_FILES))
    return [Target(file, "", Span(0, 0)) for file in files]
