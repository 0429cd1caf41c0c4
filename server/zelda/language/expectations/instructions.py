"""Finds the words of an expectation's `instruction` in the set-up."""

import re
from collections.abc import Iterator

from zelda.setup.files import SetUp

_ITEM_OR_QUOTE = re.compile(r"^\s*(?:(?:[-*+>]|\d+[.)])\s+)*")


def lines_saying(words: str, text: str) -> Iterator[int]:
    """Yields the lines on which the words begin, from 0. Case and line breaks do not count."""
    if words.split():
        for found in re.finditer(r"\s+".join(map(re.escape, words.split())), text, re.IGNORECASE):
            yield text.count("\n", 0, found.start())


def markdown_of(setup: SetUp) -> dict[str, str]:
    """Returns the text of each Markdown file, those nearest to the root first."""
    files = sorted(setup.files, key=lambda file: (file.count("/"), file))
    return {file: setup.text(file) for file in files if file.endswith((".md", ".mdx"))}


def words_of(line: str) -> str:
    """Returns what a line says, or nothing for a heading, a fence or a rule."""
    words = " ".join(_ITEM_OR_QUOTE.sub("", line).split())
    is_prose = re.search(r"\w", words) and not words.startswith(("#", "```", "~~~", "<!--"))
    return words if is_prose and words.isprintable() else ""
