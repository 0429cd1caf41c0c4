"""Completes the paths, links and imports in a set-up file, and finds the file that one names."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from zelda.config.discovery import is_file, is_folder
from zelda.language.completion.suggestion import MOST_SUGGESTIONS, Suggestion
from zelda.language.definition import Definition, Target, files_at
from zelda.language.setup_files.file import SetUpFile, joined
from zelda.language.setup_files.stale_paths import locate, references
from zelda.language.sources import names_in
from zelda.yamldoc.finding import Edit, Span
from zelda.yamldoc.lines import line_around

_IMPORT = re.compile(r"(?:^|(?<=[\s*]))@((?:\\ |[^\s\\`*])*)")
_LINK = re.compile(r"\]\(([^\s():]*)$")
_WORD = re.compile(r"(?:^|(?<=[\s`\"'(]))[\w./+-]*$")
_PROJECT_PATH = re.compile(r"\$\{?\w+_PROJECT_DIR\}?(?:\\\")?/([\w./+-]*)")
_LONGEST_PATH = 300


def complete(file: SetUpFile, offset: int) -> list[Suggestion]:
    start = max(line_around(file.text, offset).start, offset - _LONGEST_PATH)
    before = file.text[start:offset]
    return list(islice(_suggestions(file, before, offset), MOST_SUGGESTIONS))


def _suggestions(file: SetUpFile, before: str, offset: int) -> Iterator[Suggestion]:
    if not file.is_prose:
        if found := _ending(_PROJECT_PATH, before):
            yield from _paths(file, [file.home], found[1], offset, " ")
    elif found := _ending(_IMPORT, before):
        yield from _paths(file, [_import_base(file)], found[1], offset, "\\ ")
    elif found := _LINK.search(before):
        yield from _paths(file, [file.folder], found[1], offset, "%20")
    elif found := _WORD.search(before):
        # In plain prose, only a slash shows that a word is a path.
        opens_code = before.count("`") % 2 == 1 and before[: found.start()].endswith("`")
        if "/" in found[0] or (opens_code and "``" not in before):
            yield from _paths(file, [file.home, file.folder], found[0], offset, " ")


def _ending(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next((found for found in pattern.finditer(text) if found.end() == len(text)), None)


def _import_base(file: SetUpFile) -> str:
    """An import starts at its file. In a skill or a command, `@` starts where the agent works."""
    return file.folder if file.is_instructions else file.home


def _paths(
    file: SetUpFile, bases: list[str], typed: str, offset: int, space: str
) -> Iterator[Suggestion]:
    """Offers the next part of a path. `space` is how a space is written at this place."""
    above, slash, begun = typed.rpartition("/")
    span, start = Span(offset - len(begun), offset), begun.replace(space, " ").casefold()
    offered = {".git"}
    for base in bases:
        folder = joined(base, above.replace(space, " ") + slash)
        if folder is None or typed.startswith("/"):
            continue
        for name in names_in(file.repository.root / folder):
            is_hidden = name.startswith(".") and not begun
            if is_hidden or name in offered or not name.casefold().startswith(start):
                continue
            offered.add(name)
            written = name.replace(" ", space)
            if is_folder(file.repository.root / folder / name):
                yield Suggestion(f"{name}/", "folder", Edit(span, f"{written}/"))
            else:
                yield Suggestion(name, "file", Edit(span, written))


def definition(file: SetUpFile, offset: int) -> Definition | None:
    for span, path in _named(file, offset):
        if path and span.start <= offset <= span.end:
            targets = [
                Target(each, "", Span(0, 0)) for each in files_at(file.repository.root / path)
            ]
            if targets:
                return Definition(span, targets)
    return None


def _named(file: SetUpFile, offset: int) -> Iterator[tuple[Span, str | None]]:
    line = line_around(file.text, offset)
    if not file.is_prose:
        for found in _PROJECT_PATH.finditer(file.text, *line):
            yield Span(*found.span(1)), joined(file.home, found[1])
        return
    for found in _IMPORT.finditer(file.text[line.start : line.end]):
        written = found[1].partition("#")[0].rstrip(".,:;!?)")
        path = posixpath.join(_import_base(file), written.replace("\\ ", " "))
        if is_file(file.repository.root / path):
            start = line.start + found.start(1)
            yield Span(start, start + len(written)), joined("", path)
    for reference in references(file.text):
        if reference.span.start <= offset <= reference.span.end:
            yield reference.span, locate(file, reference)
