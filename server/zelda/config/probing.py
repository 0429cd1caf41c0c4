"""Find the first fault in a text's syntax, without building a tree."""

from dataclasses import dataclass
from typing import Any

import yaml

from zelda.config.lines import line_around
from zelda.config.masking import Mask

MAX_LEVELS = 64
MAX_NODES = 100_000


@dataclass(frozen=True)
class Fault:
    """libyaml notices a fault `at` one place, often long after the `origin` that has to change."""

    said: str
    at: int
    origin: int
    # Where each `[` or `{` that is still open stands, outermost first.
    brackets: tuple[int, ...] = ()


def parser_for(masked: str) -> Any:
    # A block at the very end gets its last line break, whether or not the editor saved one.
    return yaml.CBaseLoader(masked if masked.endswith("\n") else masked + "\n")


def probe(text: str) -> tuple[Fault | None, int]:
    """The first fault, and the work that it took, in events. The reader reports a passed limit."""
    starts: list[Any] = []
    last, work = None, len(text) // 40
    try:
        for count, event in enumerate(iter(parser_for(Mask(text).text).get_event, None)):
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
        return Fault(f": {error}", 0, 0), work
    return None, work


def _fault(text: str, error: yaml.MarkedYAMLError, last: Any, brackets: tuple[int, ...]) -> Fault:
    said = f"{error.context}: {error.problem}"
    at = origin = min(error.problem_mark.index, len(text)) if error.problem_mark else 0
    if error.context_mark and ("quoted scalar" in said or "simple key" in said):
        origin = min(error.context_mark.index, at)
    elif "parsing a flow" in said and brackets:
        origin = brackets[-1]
    elif (
        last
        and last.style not in ("|", ">")
        and not text.startswith("\t", at)
        and last.start_mark.index < line_around(text, at).start < last.end_mark.index
    ):
        # A scalar that runs into the fault's line from above has swallowed what it should not.
        origin = last.start_mark.index
    return Fault(said, at, origin, brackets)
