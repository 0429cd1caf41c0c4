"""Feeds text to libyaml, and finds the first fault in its syntax without building a tree."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from zelda.yamldoc.lines import line_around

_MISREAD = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
)
# JSON writes an emoji as two escapes. Matching `\\` first keeps an escaped backslash out of it.
_PAIR = re.compile(r"\\\\|\\(u[dD][89abAB][0-9a-fA-F]{2})\\(u[dD][c-fC-F][0-9a-fA-F]{2})")
_ESCAPES = ("\\ud", "\\uD")


class MaskedText:
    """Hides the characters that libyaml refuses or takes for line breaks.

    Each is swapped for one private-use character, so that every offset stays right.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.originals: dict[int, str] = {}
        self._backslash = ""
        hidden = set(_MISREAD.findall(text))
        if not hidden and not any(escape in text for escape in _ESCAPES):
            return
        used = set(text)
        free = (chr(point) for point in range(0xF0000, 0x110000) if chr(point) not in used)
        swaps = {ord(char): next(free, "\ufffd") for char in hidden}
        self._backslash = sign = next(free, "\ufffd")
        self.text = _PAIR.sub(
            lambda pair: f"{sign}{pair[1]}{sign}{pair[2]}" if pair[1] else pair[0],
            text.translate(swaps),
        )
        self.originals = {ord(sign): "\\"} | {
            # Half of a surrogate pair cannot be stored or sent anywhere.
            ord(swap): "\ufffd" if 0xD800 <= point <= 0xDFFF else chr(point)
            for point, swap in swaps.items()
        }

    def restore(self, scalar: str, style: str) -> str:
        if style == '"':
            scalar = re.sub(
                f"{self._backslash}u(d[89ab][0-9a-f]{{2}}){self._backslash}u(d[c-f][0-9a-f]{{2}})",
                lambda pair: bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"),
                scalar,
                flags=re.IGNORECASE,
            )
        return scalar.translate(self.originals)


MAX_LEVELS = 64
MAX_NODES = 100_000


@dataclass(frozen=True)
class SyntaxFault:
    """Describes a fault as libyaml reports it.

    It notices a fault `at` one place, often long after the `origin` that has to change.
    """

    message: str
    at: int
    origin: int
    # These are the offsets of each `[` or `{` that is still open, outermost first.
    brackets: tuple[int, ...] = ()


def parser_for(masked: str) -> Any:
    # A block at the very end gets its last line break, whether or not the editor saved one.
    return yaml.CBaseLoader(masked if masked.endswith("\n") else masked + "\n")


def first_fault(text: str) -> tuple[SyntaxFault | None, int]:
    """Returns the first fault, if any, and the work that finding it took, in parser events.

    It stops quietly at the limits on size and depth, because the reader reports those.
    """
    starts: list[Any] = []
    last, work = None, len(text) // 40
    try:
        for count, event in enumerate(iter(parser_for(MaskedText(text).text).get_event, None)):
            work += 1
            kind = type(event)
            if kind is yaml.ScalarEvent:
                last = event
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                starts.append(event)
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                starts.pop()
            if len(starts) > MAX_LEVELS or count > 2 * MAX_NODES:
                break
    except yaml.MarkedYAMLError as error:
        brackets = tuple(start.end_mark.index - 1 for start in starts if start.flow_style)
        return _fault(text, error, last, tuple(b for b in brackets if text[b] in "[{")), work
    except (yaml.YAMLError, UnicodeError) as error:
        # A tag's %-escapes are decoded after libyaml has passed them.
        return SyntaxFault(f": {error}", 0, 0), work
    return None, work


def _fault(
    text: str, error: yaml.MarkedYAMLError, last: Any, brackets: tuple[int, ...]
) -> SyntaxFault:
    message = f"{error.context}: {error.problem}"
    at = origin = min(error.problem_mark.index, len(text)) if error.problem_mark else 0
    if error.context_mark and ("quoted scalar" in message or "simple key" in message):
        origin = min(error.context_mark.index, at)
    elif "parsing a flow" in message and brackets:
        origin = brackets[-1]
    elif (
        last
        and last.style not in ("|", ">")
        and not text.startswith("\t", at)
        and last.start_mark.index < line_around(text, at).start < last.end_mark.index
    ):
        # A scalar that runs into the fault's line from above has swallowed what it should not.
        origin = last.start_mark.index
    return SyntaxFault(message, at, origin, brackets)
