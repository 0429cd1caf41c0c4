"""Tells whether a shell line ran a command. An answer of None means that Zelda cannot know."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile

from zelda.grading.expectations.programs import (
    ANY_WORD,
    ANY_WORDS,
    VALUED_OPTIONS,
    Words,
    is_assignment,
    is_known,
    program_of,
)
from zelda.grading.expectations.shell import Command, parse

# With one of these, a line can run a command whose words it does not spell out.
_MAY_HIDE = re.compile(r"[$`{]|xargs|sh\b")
_UNKNOWN = re.compile(f"[{ANY_WORD}{ANY_WORDS}]")
_SHORT_OPTIONS = re.compile(r"-[A-Za-z]+")
_JOINS_OPTIONS = ("rm", "git", "cp", "ls", "grep", "sed", "chmod")


def runs_of(wanted: str, line: str) -> Iterator[tuple[Command, bool]]:
    """Yields each command of the line that may be the wanted one, and whether it surely is."""
    words, needles = _wanted(wanted)
    plain = line.replace("\\\n", "").replace("\\", "").replace('"', "").replace("'", "")
    if not (all(needle in plain for needle in needles) or _MAY_HIDE.search(line)):
        return
    for command in parse(line).commands:
        if (answer := _is(words, command)) is not False:
            yield command, bool(answer) and command.sure


@lru_cache(maxsize=1024)
def _wanted(text: str) -> tuple[Words, Words]:
    """Returns the words, and the texts that a line must hold to spell them out."""
    given = shlex.split(text)
    words = tuple(dropwhile(is_assignment, given)) or tuple(given)
    return words, (program_of(words[0]), *(word for word in words[1:] if word[:1] != "-"))


def _is(wanted: Words, command: Command) -> bool | None:
    if not command.words:
        return False
    name, *given = command.words
    if ANY_WORDS in program_of(name) and "/" not in name:
        return _is_word(program_of(wanted[0]), name)
    answers = [_is_program(wanted[0], name, command.folder)]
    if answers[0] is False:
        return False
    program = program_of(wanted[0])
    options = [word for word in wanted[1:] if word.startswith("-")]
    operands = [word for word in wanted[1:] if not word.startswith("-")]
    # A value that the wanted command spells out, as in `git -C docs`, is one of its words.
    valued = [option for option in VALUED_OPTIONS.get(program, []) if option not in options]
    given = [word for at, word in enumerate(given) if not (at and given[at - 1] in valued)]
    answers.append(_starts_with(operands, given, program in VALUED_OPTIONS))
    answers += [_has_option(option, given, program) for option in options]
    return False if False in answers else None if None in answers else True


def _is_program(wanted: str, name: str, folder: str) -> bool | None:
    if "/" in wanted:
        path = posixpath.normpath(posixpath.join(folder, name))
        if "/" in name and f"/{path}".endswith("/" + posixpath.normpath(wanted).lstrip("/")):
            return True
        return False if is_known(name) else _is_word(program_of(wanted), program_of(name)) and None
    return wanted == program_of(name) or _is_word(wanted, name.rpartition("/")[2])


def _is_word(wanted: str, word: str) -> bool | None:
    if is_known(word):
        return word.removeprefix("./") == wanted.removeprefix("./")
    start, *_, end = _UNKNOWN.split(word)
    return (
        None if wanted.startswith(start) and (ANY_WORDS in word or wanted.endswith(end)) else False
    )


def _starts_with(wanted: list[str], given: list[str], knows_options: bool) -> bool | None:
    """Options may stand between the words. What follows an unknown option may be its value."""
    answer: bool | None = True
    at, may_be_value = 0, False
    for word in given:
        if at == len(wanted):
            break
        if word.startswith("-"):
            may_be_value = "=" not in word and (not knows_options or word == "-j")
            continue
        same = _is_word(wanted[at], word)
        if same is None and ANY_WORDS in word:
            return None
        if same is not False:
            at, answer = at + 1, answer and same
        elif may_be_value:
            answer = answer if word.isdigit() else None
        elif not is_assignment(word):
            return False
        may_be_value = False
    return answer if at == len(wanted) else False


def _has_option(wanted: str, given: list[str], program: str) -> bool | None:
    if wanted != "--" and "--" in given and program in _JOINS_OPTIONS:
        given = given[: given.index("--")]
    if any(wanted in (word, word.partition("=")[0]) for word in given):
        return True
    letters = set("".join(filter(_SHORT_OPTIONS.fullmatch, given)))
    if program in _JOINS_OPTIONS and _SHORT_OPTIONS.fullmatch(wanted) and set(wanted) <= letters:
        return True
    return None if any(word[:1] == ANY_WORDS for word in given) else False
