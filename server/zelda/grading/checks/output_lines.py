"""Matches rules against the lines of an output of any size."""

import re
from collections.abc import Callable

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_LONGEST_LINE = 1 << 16

LineHandler = Callable[[re.Match[str]], None]


def without_colour(text: str) -> str:
    """Other control codes stay, so that a reader is shown them."""
    return _COLOUR.sub("", text)


class LineRules:
    """The first rule whose pattern matches the start of a line gets it."""

    def __init__(self, rules: dict[str, LineHandler]) -> None:
        self._rules = [(re.compile(pattern), handler) for pattern, handler in rules.items()]
        # One search finds the few lines of interest, so the many others never reach Python.
        self._any = re.compile(rf"(?m)\n(?=(?:{'|'.join(rules)}))(?P<line>.*)")
        self._rest = b""

    def add(self, chunk: bytes) -> None:
        block, _, rest = (self._rest + chunk).replace(b"\r", b"\n").rpartition(b"\n")
        self._rest = rest[:_LONGEST_LINE]
        for line in self._any.finditer("\n" + _ESCAPES.sub("", block.decode(errors="replace"))):
            for pattern, handler in self._rules:
                if found := pattern.match(line["line"]):
                    handler(found)
                    break

    def finish(self) -> None:
        self.add(b"\n")
