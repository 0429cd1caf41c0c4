"""Cuts an instruction file into sections at its headings, to any depth."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Section:
    anchor: str
    """This follows the `#` in its id. It is empty for the text above the first heading."""
    title: str
    lines: range
    sent: str
    """This is the part of its text that the model gets."""
    parts: list["Section"] = field(default_factory=list)
    """These are its own opening text, whose anchor ends in `/`, and then its sub-sections."""

    def and_below(self) -> Iterator["Section"]:
        yield self
        for part in self.parts:
            yield from part.and_below()

    def split(self, file_size: int) -> Iterator["Section"]:
        """Yields its parts if it is most of its file, since leaving it out whole tells little."""
        sub_sections = [part for part in self.parts if part.lines.start != self.lines.start]
        if 2 * len(self.sent) > file_size and len(sub_sections) > 1:
            for part in self.parts:
                yield from part.split(file_size)
        else:
            yield self


@dataclass(frozen=True)
class _Heading:
    level: int
    title: str
    lines: range


def sections_in(text: str, unsent: Sequence[range]) -> list[Section]:
    """Cuts at headings down to the first level that has several, so a title swallows nothing.

    `unsent` holds the spans that the model does not get. A section with no other text under its
    heading steers nothing, and is left out.
    """
    lines = _sent_lines(text, unsent)
    headings = _headings(text, unsent)
    levels = Counter(heading.level for heading in headings)
    deepest = min((level for level, count in levels.items() if count > 1), default=6)
    dividing = [_Heading(0, "", range(0)), *(one for one in headings if one.level <= deepest)]
    seen: Counter[str] = Counter()

    def cut(at: list[_Heading], end: int, prefix: str) -> list[Section]:
        found = []
        for heading, stop in zip(at, [*(one.lines.start for one in at[1:]), end], strict=True):
            if "".join(lines[heading.lines.stop : stop]).strip():
                anchor = prefix + heading.title
                seen[anchor] += 1
                if seen[anchor] > 1:
                    anchor += f" ({seen[anchor]})"
                sent = "".join(lines[heading.lines.start : stop]).strip()
                found.append(Section(anchor, heading.title, range(heading.lines.start, stop), sent))
        return found

    top = cut(dividing, len(lines), "")
    position = {heading.lines.start: index for index, heading in enumerate(headings)}
    # Upper sections are named first, so that a title with a slash in it keeps its id.
    waiting = [section for section in top if section.title]
    for section in waiting:  # The list grows as it is read.
        first, stop = position[section.lines.start], section.lines.stop
        below: list[_Heading] = []
        for index in range(first + 1, len(headings)):
            if headings[index].lines.start >= stop:
                break
            if headings[index].title and (not below or headings[index].level <= below[-1].level):
                below.append(headings[index])
        if below:
            opening = _Heading(0, "", headings[first].lines)
            section.parts.extend(cut([opening, *below], stop, f"{section.anchor}/"))
            waiting += [part for part in section.parts if part.title]
    return top


def _sent_lines(text: str, unsent: Sequence[range]) -> list[str]:
    """Returns as many lines as the text has, each with only what the model gets of it."""
    masked = list(text)
    for span in unsent:
        masked[span.start : span.stop] = [""] * len(span)
    ends = itertools.accumulate(map(len, _LINE.findall(text)), initial=0)
    return ["".join(masked[start:end]) for start, end in itertools.pairwise(ends)]


def _headings(text: str, unsent: Sequence[range]) -> list[_Heading]:
    from markdown_it import MarkdownIt

    # The closing dashes of front matter would make its last line a heading.
    if unsent and unsent[0].start == 0 and text.startswith("---"):
        text = re.sub(r"[^\r\n]", "", text[: unsent[0].stop]) + text[unsent[0].stop :]
    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    return [
        _Heading(int(token.tag[1]), " ".join(tokens[index + 1].content.split()), range(*token.map))
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
