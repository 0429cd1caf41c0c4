"""Holds a prompt against what its hidden tests need, and against the fix."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from zelda.errors import Code, ZeldaError
from zelda.language.fairness.needs import Need, Needs

PROMPT_CODES = (Code.PROMPT_INCOMPLETE, Code.PROMPT_QUOTES_FIX)
_HEADING = "The work is tested through this interface:"
_TOKEN = re.compile(r"\w+|[^\w\s`'\"]")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]")
_AS_CODE = re.compile(r"(?<=\w\.)\w+|(?<=`)\w+`|\w+\(")
_OPERATORS = frozenset("([=<>!&|?*+")
_RUN = 4
_PLAIN_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_EMPTY_WORDS = re.compile(
    r"the|and|for|not|with|when|from|that|this|does|are|has|its|into|after|before|should|without"
    r"|test|tests|fix|feat|add|adds|use|uses|case|cases|returns?|handles?|works?|can|all|only"
)
_STEM = 4
_MOST_NAMED = 3


@dataclass(frozen=True)
class Concern:
    kind: Literal["interface", "behaviour", "quote"]
    message: str
    remedy: str
    quoted: str = ""
    """These are the words of the prompt that it is about, if there are any."""

    @property
    def code(self) -> Code:
        return Code.PROMPT_QUOTES_FIX if self.kind == "quote" else Code.PROMPT_INCOMPLETE

    def as_warning(self) -> ZeldaError:
        return ZeldaError(self.code, self.message[0].upper() + self.message[1:], self.remedy)


def concerns(prompt: str, needs: Needs) -> list[Concern]:
    found = []
    if lacking := unmet(prompt, needs):
        message = (
            f"the hidden tests need {_some([_in_words(need) for need in lacking])}, "
            "which neither the prompt nor the starting code has"
        )
        remedy = "Name them in the prompt, or an agent can pass only by guessing."
        found.append(Concern("interface", message, remedy))
    if titles := _undescribed(prompt, needs.new_tests):
        message = (
            f"the prompt does not seem to ask for what {len(titles)} of the "
            f"{len(needs.new_tests)} new hidden tests check: {_some([repr(t) for t in titles])}"
        )
        found.append(Concern("behaviour", message, "Describe that behaviour in the prompt."))
    if passages := _quoted(prompt, needs.fix):
        message = f"the prompt quotes the solution's code: {_some([f'`{p}`' for p in passages])}"
        remedy = "Say what is wrong, and not how it was mended."
        found.append(Concern("quote", message, remedy, passages[0]))
    return found


def unmet(prompt: str, needs: Needs) -> list[Need]:
    return [need for need in needs.interface if not all(_has(prompt, t, need) for t in need.terms)]


def interface_for(prompt: str, needs: Needs) -> str:
    """Returns the paragraph that the prompt lacks, which is empty if it lacks nothing."""
    lines = dict.fromkeys(f"- {need.line}" for need in unmet(prompt, needs))
    return "\n".join([_HEADING, *lines]) if lines else ""


def with_interface(prompt: str, needs: Needs) -> str:
    return "\n\n".join(filter(None, [prompt, interface_for(prompt, needs)]))


def token_runs(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yields the passages that can only be code, without their spacing, each with its place."""
    tokens = list(_TOKEN.finditer(text))
    for start, first in enumerate(tokens):
        if _COMPOUND.search(first[0]) or _AS_CODE.match(text, first.start()):
            yield first[0], first.span()
        run = [token[0] for token in tokens[start : start + _RUN]]
        words = sum(token[0].isalnum() for token in run)
        if len(run) == _RUN and words >= 2 and _OPERATORS.intersection(run):
            yield " ".join(run), (first.start(), tokens[start + _RUN - 1].end())


def _has(prompt: str, term: str, need: Need) -> bool:
    if need.kind == "text":
        prompt, term = (" ".join(text.lower().split()) for text in (prompt, term))
    return bool(re.search(rf"(?<!\w){re.escape(term)}(?!\w)", prompt))


def _undescribed(prompt: str, titles: Sequence[str]) -> list[str]:
    """Returns the titles that share no word with the prompt, if they are most of the tests.

    One such test, or a few among many, are usual: they guard what worked before.
    """
    own_words = re.sub(r"^\w+\([^()]*\)!?: ", "", prompt.partition(_HEADING)[0])
    said = _stems(own_words)
    strange = [title for title in titles if len(stems := _stems(title)) > 1 and not stems & said]
    return strange if 2 * len(strange) > max(len(titles), 2) else []


def _stems(text: str) -> set[str]:
    words = (word.lower() for word in _PLAIN_WORD.findall(text) if len(word) > 2)
    return {word.removesuffix("s")[:_STEM] for word in words if not _EMPTY_WORDS.fullmatch(word)}


def _quoted(prompt: str, fix: Sequence[str]) -> list[str]:
    runs, spans = set(fix), list[tuple[int, int]]()
    for run, (start, end) in token_runs(prompt):
        if run not in runs:
            continue
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return list(dict.fromkeys(prompt[start:end] for start, end in spans))


def _in_words(need: Need) -> str:
    what = {
        "file": "the file ",
        "name": "",
        "signature": "a new signature of ",
        "text": "the text ",
    }
    return f"{what[need.kind]}`{need.subject}`"


def _some(items: Sequence[str]) -> str:
    shown = ", ".join(" ".join(item.split())[:120] for item in items[:_MOST_NAMED])
    return f"{shown} and {len(items) - _MOST_NAMED} more" if items[_MOST_NAMED:] else shown
