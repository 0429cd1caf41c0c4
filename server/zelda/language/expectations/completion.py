"""Completes what an expectation may use, and the instruction that it stands for."""

from collections.abc import Iterator
from itertools import islice

from zelda.language.completion.cursor import AtValue
from zelda.language.completion.suggestion import MOST_SUGGESTIONS, Suggestion, text_value
from zelda.language.expectations.instructions import markdown_of, words_of
from zelda.language.sources import Source


def helper_names(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    # A late import keeps start-up quick.
    from zelda.language.expectations.project_setup import project_setup

    for name, kind in project_setup(source.project).names.items():
        yield text_value(cursor, name, "value", kind)


def instruction_lines(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    from zelda.language.expectations.project_setup import project_setup

    setup, typed = project_setup(source.project).setup, cursor.typed.casefold()
    lines = (
        text_value(cursor, words, "reference", f"{setup.scope.relative(file)}:{number}")
        for file, text in markdown_of(setup).items()
        for number, words in enumerate(map(words_of, text.split("\n")), start=1)
        if words and typed in words.casefold()
    )
    return islice(lines, MOST_SUGGESTIONS)
