"""Splits a stored patch into the changes to each file."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

ChangeKind = Literal["added", "deleted", "modified", "renamed"]


@dataclass(frozen=True)
class FileChange:
    path: str
    """The path is relative to the repository. For a rename, it is the new path."""
    old_path: str
    change: ChangeKind
    added: int
    removed: int
    text: str
    """This is the file's part of the patch, with a note in place of binary content."""


def read_patch(patch: bytes) -> list[FileChange]:
    return [_file_change(part.decode(errors="replace")) for part in parts_by_file(patch)]


def parts_by_file(patch: bytes) -> Iterator[bytes]:
    """A regular expression would be slower, and would hold up all other threads to its end."""
    start = 0
    while start < len(patch):
        end = patch.find(b"\ndiff --git ", start) + 1 or len(patch)
        yield patch[start:end]
        start = end


def _file_change(text: str) -> FileChange:
    text, binary, _ = text.partition("\nGIT binary patch\n")
    header, _, hunks = text.partition("\n@@")
    names = header.split("\n", 1)[0].removeprefix("diff --git ")
    old = new = _unquoted(names[: len(names) // 2])[2:]  # Both halves name the same file.
    change: ChangeKind = "modified"
    if renamed := re.search(r"(?m)^rename from (.*)\nrename to (.*)$", header):
        change, old, new = "renamed", _unquoted(renamed[1]), _unquoted(renamed[2])
    elif "\nnew file mode" in header:
        change = "added"
    elif "\ndeleted file mode" in header:
        change = "deleted"
    shown = f"{text}\n(binary content)\n" if binary else text
    return FileChange(new, old, change, hunks.count("\n+"), hunks.count("\n-"), shown)


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    return codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
