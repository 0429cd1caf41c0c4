"""Finds where a key or value leads: to the project's value that it overrides, or to a file."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from zelda.config.discovery import is_file
from zelda.config.kinds import PROJECT, SUITE
from zelda.config.schema import completes, schema_at, schema_of
from zelda.language.completion.names import result_file
from zelda.language.effective_values import MAX_TURNS, TASK_SIZE
from zelda.language.sources import DocumentReader, Source, names_in
from zelda.yamldoc.document import Document, NodeAtOffset, node_at
from zelda.yamldoc.finding import KeyPath, Span

_MOST_FILES = 50
# Either of the two overrides the other.
_OTHER_TURN_LIMIT: dict[KeyPath, tuple[str, ...]] = {MAX_TURNS: TASK_SIZE, TASK_SIZE: MAX_TURNS}


@dataclass(frozen=True)
class Target:
    """Names a place in a file. `span` lies in `text`, and both are empty for the top of a file."""

    file: Path
    text: str
    span: Span


@dataclass(frozen=True)
class Definition:
    origin: Span
    targets: list[Target]


def definition(
    source: Source, document: Document, offset: int, read: DocumentReader
) -> Definition | None:
    """Returns where the text at `offset` leads.

    If it both overrides a value and names a file, the key leads to the overridden value and the
    value leads to the file.
    """
    pointed = node_at(document.root, offset)
    if pointed is None:
        return None
    overridden, files = _overridden(source, pointed, read), _files(source, document, pointed)
    targets = (overridden or files) if pointed.is_key else (files or overridden)
    return Definition(pointed.node.span, targets) if targets else None


def _overridden(source: Source, pointed: NodeAtOffset, read: DocumentReader) -> list[Target]:
    if source.kind is not SUITE or not schema_at(schema_of(PROJECT.model), pointed.path):
        return []
    project = read(source.project.file, PROJECT.parse_code)
    for path in (pointed.path, _OTHER_TURN_LIMIT.get(pointed.path)):
        if path and project.get(*map(str, path)):
            key, value = project.locate(path)
            is_block = value.entries is not None or value.items is not None or value.value is None
            span = key.span if key and is_block else value.span
            return [Target(source.project.file, project.text, span)]
    return []


def _files(source: Source, document: Document, pointed: NodeAtOffset) -> list[Target]:
    value = document.locate(pointed.path)[1].value
    if not isinstance(value, str) or not value:
        return []
    files: list[Path] = []
    match completes(schema_at(schema_of(source.kind.model), pointed.path)):
        case "evaluation":
            files = list(filter(None, [result_file(source.project, value)]))
        case "path" | "folder" | "agentbox":
            files = files_at(source.project.path(value))
    return [Target(file, "", Span(0, 0)) for file in files]


def files_at(path: Path) -> list[Path]:
    """An editor cannot open a folder, so that leads to the files in it."""
    inside = (path / name for name in names_in(path) if not name.startswith("."))
    return [path] if is_file(path) else list(islice(filter(is_file, inside), _MOST_FILES))
