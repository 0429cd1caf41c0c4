"""Finds how the first try of each command went in a session."""

import re
from collections.abc import Sequence

import msgspec

from zelda.grading.expectations.check import one_line
from zelda.grading.expectations.programs import is_harmless, is_known, program_of, written_by
from zelda.grading.expectations.shell import parse
from zelda.records.actions import Action

_WORD = re.compile(r"[a-z][\w:-]*")
_MOST_WORDS = 3
# In such a line the exit code may be another command's, or lost.
_HIDES_THE_ENDING = re.compile(r"[|;\n`]|\$\(")
_CAUSE = re.compile(
    r"(?im)^(usage:|.*(command not found|: not found|no module named|missing script|no rule to make"
    r"|(unknown|unrecognized|invalid) (option|flag|command|argument))).*$"
)
_FAILURE = re.compile(r"(?im)^.*(error|fail|fatal).*$")


class FailedTry(msgspec.Struct, array_like=True, gc=False):
    evidence: str
    timestamp: str


def first_tries(actions: Sequence[Action]) -> dict[str, FailedTry | None]:
    """Maps the first words of each command to its failure, or to None if it was the right one.

    Only a line that leaves no doubt about which command failed is a try.
    """
    tries: dict[str, FailedTry | None] = {}
    for at, action in enumerate(actions):
        if action.kind != "ran" or action.state not in ("done", "failed"):
            continue
        if _HIDES_THE_ENDING.search(action.subject):
            continue
        if (name := _command_of(action.subject)) and name not in tries:
            is_wrong = action.state == "failed" and not _found_a_fault(action, actions[at + 1 :])
            tries[name] = _failure(action) if is_wrong else None
    return tries


def _found_a_fault(failed: Action, later: Sequence[Action]) -> bool:
    """A test or a linter did its job if it could start, and the agent went on to mend the code."""
    if _CAUSE.search(failed.output):
        return False
    for action in later:
        if action.kind == "changed":
            return True
        if action.kind == "ran" and action.state == "done" and _command_of(action.subject):
            return False
    return False


def _command_of(line: str) -> str | None:
    commands = {one.place: one.words for one in parse(line).commands if one.sure}
    doing = [words for words in commands.values() if words and words[0] not in ("cd", "export")]
    if len(doing) != 1 or is_harmless(doing[0]) or written_by(doing[0]):
        return None
    program, *rest = doing[0]
    words = [program_of(program)]
    for word in rest[: _MOST_WORDS - 1]:
        if not _WORD.fullmatch(word) or (len(words) == 2 and words[0] in ("git", "go", "make")):
            break
        words.append(word)
    if not is_known(words[0]) or words[0] == "find":
        return None
    # `python -m pytest` often works where `pytest` does not.
    return " ".join(["python -m", *words] if f" -m {program}" in line else words)


def _failure(action: Action) -> FailedTry:
    found = _CAUSE.search(action.output) or _FAILURE.search(action.output)
    error = found[0] if found else action.output
    return FailedTry(f"{one_line(action.subject)} → {one_line(error)}", action.timestamp)
