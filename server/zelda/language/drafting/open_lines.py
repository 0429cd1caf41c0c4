"""Finds the instructions that have no expectation yet."""

from collections.abc import Sequence

from zelda.config.expectations import Expectation
from zelda.language.drafting.drafts import Draft, drafts_for, drafts_on_line, instruction_files
from zelda.language.expectations.instructions import lines_saying, words_of
from zelda.setup.files import SetUp

Place = tuple[str, int]
"""This is a file, from the repository's root, and a line in it, counted from 0."""


def by_rule(setup: SetUp, written: Sequence[Expectation], only: Place | None = None) -> list[Draft]:
    """Leaves out a line that has an expectation, and a rule that is there under another name."""
    taken, rules = [one.name for one in written], [one.rule() for one in written]
    drafts = drafts_on_line(setup, *only, taken) if only else drafts_for(setup, taken)
    covered = _covered(setup, written) if drafts else set()
    return [
        draft
        for draft in drafts
        if (draft.file, draft.line) not in covered and draft.expectation.rule() not in rules
    ]


def open_lines(
    setup: SetUp, written: Sequence[Expectation], only: Place | None = None
) -> list[Place]:
    """Lists the lines that the model gets, and that no expectation stands for."""
    covered, found = _covered(setup, written), []
    for file in instruction_files(setup):
        text = setup.text(file)
        unsent = {
            line
            for span in setup.scope.layout.unsent_spans(setup.saved_text(file))
            for line in range(
                text.count("\n", 0, span.start), text.count("\n", 0, span.stop - 1) + 1
            )
        }
        lines = enumerate(text.split("\n"))
        found += [(file, at) for at, line in lines if words_of(line) and at not in unsent]
    return [place for place in found if place not in covered and only in (None, place)]


def _covered(setup: SetUp, written: Sequence[Expectation]) -> set[Place]:
    texts = {file: setup.text(file) for file in instruction_files(setup)}
    return {
        (file, line)
        for one in written
        for file, text in texts.items()
        for line in lines_saying(one.instruction or "", text)
    }
