"""Finds the literal texts that hidden tests share with a solution, and the tests' titles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from zelda.language.fairness.changes import ChangedFile, Line

_WORD = re.compile(r"\w+(?:[-./']\w+)*")
_PLACEHOLDER = re.compile(r"\\[a-z]|%[-+#.\d]*[a-z]|\{[\w:?!.]*\}")
_IMPORT = re.compile(r'\b(?:import|from|require|mock)\b[ (]*"')
_GO_IMPORT = re.compile(r'\t(?:\w+ )?"$')
_TITLED = re.compile(r'\b(?:it|test|describe|Run)(?:\.\w+(?:\([^()]*\))?)*\((?:"|$)')
_TEST_FUNCTION = re.compile(r"\b(?:def test_?|func Test_?|fn test_)(\w+)")
_SHORTEST_TEXT = 4
# Fewer words than this may be shared by chance, unless they are all of one of the strings.
_ENOUGH_WORDS = 3


def shared_texts(code: Sequence[ChangedFile], tests: Sequence[ChangedFile]) -> list[str]:
    """Returns the passages of the solution's new strings that the tests' new strings repeat."""
    places: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
    for text in {text for file in tests for text in _literals(file)}:
        words = [word.lower() for word in _WORD.findall(text)]
        for index, word in enumerate(words):
            places[word].append((words, index))
    found: dict[str, None] = {}
    for text in (text for file in code for text in _literals(file)):
        own = list(_WORD.finditer(text))
        words = [word[0].lower() for word in own]
        for start, word in enumerate(words):
            for others, index in places.get(word, ()):
                size = _run(words[start:], others[index:])
                is_whole = size == len(others) or (size == len(words) and size > 1)
                if size >= _ENOUGH_WORDS or is_whole:
                    lead = 2 if text[: own[start].start()].endswith("--") else 0
                    found[text[own[start].start() - lead : own[start + size - 1].end()]] = None
    texts = {text.lower(): text for text in found if len(text) >= _SHORTEST_TEXT}
    return [text for key, text in texts.items() if sum(key in other for other in texts) == 1]


def new_titles(tests: Sequence[ChangedFile]) -> list[str]:
    old = {title for file in tests for title in _titles(file.before)}
    titles = (title for file in tests for title in _titles(file.after))
    return list(dict.fromkeys(title for title in titles if title not in old))


def _run(ours: Sequence[str], theirs: Sequence[str]) -> int:
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((n for n, (one, other) in pairs if one != other), min(len(ours), len(theirs)))


def _literals(file: ChangedFile) -> Iterator[str]:
    is_go = file.path.endswith(".go")
    titles = {index for index, _ in _titled_lines(file.after)}
    for index, line in enumerate(file.after):
        is_import = _IMPORT.search(line.code) or (is_go and _is_go_import(line))
        if line.changed and index not in titles and not is_import:
            for text in line.strings:
                yield from _PLACEHOLDER.split(text)


def _is_go_import(line: Line) -> bool:
    return bool(_GO_IMPORT.match(line.code)) and "return" not in line.code


def _titled_lines(lines: Sequence[Line]) -> Iterator[tuple[int, str]]:
    """Yields the lines whose first string is a title, each with the call that it belongs to."""
    for index, line in enumerate(lines):
        if call := _TITLED.search(line.code):
            place = index if call[0].endswith('"') else index + 1
            if place < len(lines) and lines[place].strings:
                yield place, call[0]


def _titles(lines: Sequence[Line]) -> Iterator[str]:
    for index, call in _titled_lines(lines):
        if not call.startswith("describe"):
            yield max(lines[index].strings, key=len).strip("\"'`")
    for line in lines:
        yield from (name.replace("_", " ") for name in _TEST_FUNCTION.findall(line.code))
