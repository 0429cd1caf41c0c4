"""Takes entries out of a JSON file, and leaves all else in it byte for byte."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

Key = tuple[str | int, ...]
"""Leads from the top of a document to one entry, by names in objects and positions in lists."""

_SPACE = re.compile(r"[\ufeff \t\r\n]*")


@dataclass(frozen=True)
class _Member:
    name: str | int
    start: int
    value: int
    end: int


def without_keys(content: bytes, keys: Iterable[Key]) -> bytes:
    """Positions are those of `content`, which must be valid JSON."""
    text = content.decode(errors="surrogateescape")
    kept, position = [], 0
    for span in _cuts(text, _skip_space(text, 0), set(keys)):
        kept.append(text[position : span.start])
        position = span.stop
    return "".join([*kept, text[position:]]).encode(errors="surrogateescape")


def _cuts(text: str, start: int, keys: set[Key]) -> Iterator[range]:
    members = list(_members(text, start))
    stays = [(member.name,) not in keys for member in members]
    for index, member in enumerate(members):
        if stays[index]:
            if inner := {key[1:] for key in keys if key[0] == member.name}:
                yield from _cuts(text, member.value, inner)
        elif any(stays[:index]):
            yield range(members[index - 1].end, member.end)
        elif index + 1 < len(members):
            yield range(member.start, members[index + 1].start)
        else:
            yield range(member.start, member.end)


def _members(text: str, start: int) -> Iterator[_Member]:
    if text[start] not in "{[":
        return
    decode = json.JSONDecoder().raw_decode
    position, index = _skip_space(text, start + 1), 0
    while text[position] not in "}]":
        name: str | int = index
        value = position
        if text[start] == "{":
            name, after = decode(text, position)
            value = _skip_space(text, _skip_space(text, after) + 1)
        _, end = decode(text, value)
        yield _Member(name, position, value, end)
        position, index = _skip_space(text, end), index + 1
        if text[position] == ",":
            position = _skip_space(text, position + 1)


def _skip_space(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    assert found
    return found.end()
