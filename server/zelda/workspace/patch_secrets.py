"""Takes credentials out of a patch, and puts back those that the patched files hold already."""

import hashlib
import re
from pathlib import Path

from zelda.blanking import MARK, Secrets
from zelda.records.transcript import PatchSeal
from zelda.workspace.patch import parts_by_file, read_patch
from zelda.workspace.workspace import Workspace

_BINARY = b"\nGIT binary patch\n"
_NOT_STORED = b"\nBinary content with a credential is not stored: " + MARK + b"\n"
_HUNK = re.compile(rb"@@ -(\d+)")


async def seal(patch: bytes, workspace: Workspace, secrets: Secrets) -> tuple[bytes, PatchSeal]:
    """Returns the workspace's last diff as it may be stored, and a record of what was blanked."""
    files = {file.path: file for file in await workspace.changes()} if _BINARY in patch else {}
    written: set[str] = set()
    nearby: set[str] = set()
    if files or secrets.names_in(patch):
        parts = []
        for part in parts_by_file(patch):
            text, binary, content = part.partition(_BINARY)
            if found := secrets.names_in(text):
                header, _, hunks = text.partition(b"\n@@")
                added = [line for line in hunks.split(b"\n") if line.startswith(b"+")]
                written |= secrets.names_in(b"\n".join([header, *added]))
                nearby |= found
            if binary:
                (change,) = read_patch(text + binary)
                old, new = files.get(change.old_path), files.get(change.path)
                before, after = (old and old.before) or b"", (new and new.after) or b""
                if found := secrets.names_added(before, after):
                    written |= found
                    binary, content = _NOT_STORED, b""
            parts += [secrets.without_credentials(text), binary, content]
        patch = b"".join(parts)
    digest = hashlib.sha256(patch).hexdigest()
    return patch, PatchSeal(sha256=digest, written=sorted(written), nearby=sorted(nearby - written))


def applicable(patch: bytes, root: Path) -> bytes:
    """Fills the blanks of context lines and removed lines from the files under `root`.

    It leaves out the binary files whose content was not stored.
    """
    if MARK not in patch:
        return patch
    return b"".join(
        _filled(part, root) for part in parts_by_file(patch) if not part.endswith(_NOT_STORED)
    )


def _filled(part: bytes, root: Path) -> bytes:
    if MARK not in part:
        return part
    file = (root / read_patch(part)[0].old_path).resolve()
    if not (file.is_relative_to(root.resolve()) and file.is_file()):
        return part
    present, lines = file.read_bytes().split(b"\n"), part.split(b"\n")
    number = None
    for index, line in enumerate(lines):
        if hunk := _HUNK.match(line):
            number = int(hunk[1]) - 1
        elif number is not None and line.startswith((b" ", b"-")):
            if MARK in line:
                lines[index] = line[:1] + _line_like(line[1:], present, number)
            number += 1
    return b"\n".join(lines)


def _line_like(blanked: bytes, present: list[bytes], number: int) -> bytes:
    """Returns the line at this number if it fits, and otherwise the only one that does."""
    pieces = blanked.split(MARK)
    if number < len(present) and _fits(present[number], pieces):
        return present[number]
    fitting = {line for line in present if _fits(line, pieces)}
    return fitting.pop() if len(fitting) == 1 else blanked


def _fits(line: bytes, pieces: list[bytes]) -> bool:
    first, *middle, last = pieces
    if not (line.startswith(first) and line.endswith(last)):
        return False
    at = len(first)
    for piece in middle:
        if (found := line.find(piece, at)) < 0:
            return False
        at = found + len(piece)
    return at < len(line) - len(last)
