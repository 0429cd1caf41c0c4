"""Finds the line of the set-up that an expectation stands for, and the commit that added it."""

from collections.abc import Sequence

from zelda.audit.tally import Added, Instruction
from zelda.config.expectations import Expectation
from zelda.git.timeline import Timeline
from zelda.language.drafting.drafts import drafts_for, instruction_files
from zelda.language.expectations.instructions import lines_saying
from zelda.setup.files import SetUp


def instructions_of(expectations: Sequence[Expectation], setup: SetUp) -> list[Instruction]:
    """Without any expectations, it returns those that can be drafted by rule."""
    if not expectations:
        return [Instruction(one.expectation, one.file, one.line) for one in drafts_for(setup)]
    files = dict.fromkeys([*instruction_files(setup), *sorted(setup.files)])
    texts = {file: setup.text(file) for file in files if file.endswith(".md")}
    return [_placed(expectation, texts) for expectation in expectations]


def _placed(expectation: Expectation, texts: dict[str, str]) -> Instruction:
    for file, text in texts.items():
        for line in lines_saying(expectation.instruction or "", text):
            return Instruction(expectation, file, line)
    return Instruction(expectation)


def words_on_line(instruction: Instruction, setup: SetUp) -> str:
    """Returns the instruction's own words, which outlast an edit elsewhere on their line."""
    assert instruction.file and instruction.line is not None
    line = setup.text(instruction.file).split("\n")[instruction.line].strip()
    words = instruction.expectation.instruction or ""
    return words if words in line else line


class Additions:
    """Asks git when a file, or some words in it, were first committed, and remembers the answer."""

    def __init__(self, timeline: Timeline, known: dict[str, Added | None]) -> None:
        self._timeline, self._known, self._head = timeline, known, timeline.commit_at("HEAD")
        self.asked: dict[str, Added | None] = {}

    def of(self, file: str, words: str = "") -> Added | None:
        key = f"{self._head} {file} {words}"
        if key in self._known:
            self.asked[key] = self._known[key]
        elif key not in self.asked:
            found = self._timeline.first_commit(file, words) if self._head else None
            self.asked[key] = Added(*found) if found else None
        return self.asked[key]
