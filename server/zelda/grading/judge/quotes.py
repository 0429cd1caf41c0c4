"""Decides whether the judge's quote can carry its ruling."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zelda.grading.judge.evidence import NO_CHANGES, Exhibit, words_of

_GRADERS_OWN = ("changes", "notice", "diff", "check")
# A quote with fewer characters than this must also be rare in the evidence.
_LONG_ENOUGH = 10
_MOST_PLACES = 5
# These words stand in almost any evidence, so a quote needs at least one other.
_COMMON = re.compile(
    r"an?|the|and|or|not?|of|to|in|on|at|by|as|is|it|be|are|was|has|for|with|from|this|that|if|else"
    r"|def|class|function|const|let|var|import|return|self|new|agent|files?|diff|git|index|mode"
    r"|added|modified|deleted|renamed|dev|null|100644"
)


@dataclass(frozen=True)
class _Source:
    """Holds one exhibit in the forms that quotes are looked for in, which ignore spacing."""

    exhibit: Exhibit
    readings: list[str]
    observed: str

    def holds(self, quote: str) -> bool:
        return any(quote in reading for reading in self.readings)


class Quotes:
    """Checks quotes against one trial's evidence."""

    def __init__(self, exhibits: Sequence[Exhibit]) -> None:
        self._sources = [
            _Source(one, [_spaced(text) for text in _readings(one)], _spaced(one.observed))
            for one in exhibits
        ]

    def fault(self, quote: str, *, passes: bool, about_words: bool) -> str | None:
        """Says what is wrong with the quote of a ruling, or returns None if nothing is."""
        quote = _spaced(quote)
        if not quote:
            return "it gave no quote" if passes else None
        holding = [source for source in self._sources if source.holds(quote)]
        if not holding:
            return "its quote is not in the evidence"
        if not passes:
            return None
        if about_words:
            holding = [source for source in holding if source.exhibit.kind != "action"]
        else:
            holding = list(self._established(quote))
        if not holding:
            return "its quote is only what the agent itself asserted"
        return None if _is_specific(quote, holding) else "its quote is too vague to show that"

    def _established(self, quote: str) -> Iterator[_Source]:
        """Yields the sources of a quote that the agent did not just dictate.

        A result does not count once the agent has typed the quote into a tool, since it may have
        written it to a file and printed that.
        """
        words, typed = f" {' '.join(words_of(quote))} ", False
        for source in self._sources:
            kind = source.exhibit.kind
            if kind == "action":
                typed = typed or words in f" {' '.join(words_of(source.exhibit.text))} "
            elif kind in _GRADERS_OWN:
                if source.holds(quote):
                    yield source
            elif not typed and quote in source.observed:
                yield source


def _is_specific(quote: str, sources: Sequence[_Source]) -> bool:
    words = words_of(quote)
    if len(words) > 1 and any(_is_whole_line(quote, source.exhibit) for source in sources):
        return True
    if all(map(_COMMON.fullmatch, words)):
        return False
    if len(quote.replace(" ", "")) >= _LONG_ENOUGH or any(
        _is_whole_line(quote, source.exhibit) for source in sources
    ):
        return True
    whole_words = re.compile(rf"(?<!\w){re.escape(quote)}(?!\w)")
    places = (
        place
        for source in sources
        if source.exhibit.text != NO_CHANGES
        for place in whole_words.finditer(_without_header(source))
    )
    return 0 < len(list(itertools.islice(places, _MOST_PLACES + 1))) <= _MOST_PLACES


def _without_header(source: _Source) -> str:
    """The header of a diff only repeats the file's name, which the list of changes has."""
    text = source.readings[0]
    return text.partition(" @@ ")[2] if source.exhibit.kind == "diff" else text


def _is_whole_line(quote: str, exhibit: Exhibit) -> bool:
    if exhibit.kind not in ("changes", "diff", "check", "said"):
        return False
    return any(
        quote in (_spaced(line), _spaced(line.lstrip("+-"))) for line in exhibit.text.split("\n")
    )


def _readings(exhibit: Exhibit) -> Iterator[str]:
    """A diff may be quoted with its signs, or as the file was before or after."""
    yield exhibit.text
    if exhibit.kind == "diff":
        lines = exhibit.text.split("\n")
        for kept, dropped in ("+-", "-+"):
            yield "\n".join(line.removeprefix(kept) for line in lines if line[:1] != dropped)


def _spaced(text: str) -> str:
    return " ".join(text.split())
