"""Shortens outputs and diffs, so that what a reader came for is not the part that is cut."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from zelda.report.text import counted
from zelda.workspace.patch import FileChange

_FAILURE = re.compile(r"\bFAIL|Error\b|\berror[:\[]|\bassert|\bpanic|^not ok|^E  |[✕✖✗]")


@dataclass(frozen=True)
class FileExcerpt:
    title: str
    """This names the file and sums up its change. It is shown even when no line fits."""
    lines: list[str]
    left_out: int


def both_ends(text: str, most: int) -> str:
    """Cuts the middle out of a text that has more than `most` characters."""
    if len(text) <= most:
        return text
    half = max(most - 50, 2) // 2
    return f"{text[:half]} … [cut: {len(text) - 2 * half:,} more characters] … {text[-half:]}"


def output_excerpt(output: str, most: int) -> str:
    """Keeps `most` lines: both ends, and those around the first failure if it lies between."""
    lines = output.strip("\r\n").split("\n")
    if len(lines) <= most:
        return "\n".join(lines)
    head, tail = most // 4, len(lines) - most // 3
    failure = next((n for n in range(head, tail) if _FAILURE.search(lines[n][:500])), head)
    room = most - head - (len(lines) - tail)
    start = max(head, min(failure - 2, tail - room))
    kept = lines[:head]
    for gap, part in (
        (start - head, lines[start : start + room]),
        (tail - start - room, lines[tail:]),
    ):
        if gap:
            kept.append(f"[cut: {counted(gap, 'line')}]")
        kept += part
    return "\n".join(kept)


def shares(needs: Sequence[int], room: int) -> list[int]:
    """Divides the room evenly, except that what a small need leaves over goes to the others."""
    given = [0] * len(needs)
    for place, index in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        given[index] = min(needs[index], max(room, 0) // (len(needs) - place))
        room -= given[index]
    return given


def diff_excerpts(
    changes: Sequence[FileChange], room: int, *, width: int = 300, markup: int | None = None
) -> list[FileExcerpt]:
    """Lists every file, and shares the room between their lines, which are cut at `width`.

    The room is counted in lines, or in characters if `markup` says how many each line adds.
    """

    def size(line: str) -> int:
        return 1 if markup is None else min(len(line), width) + markup

    bodies = [_lines_of(change) for change in changes]
    excerpts = []
    for change, lines, share in zip(
        changes, bodies, shares([sum(map(size, one)) for one in bodies], room), strict=True
    ):
        kept = []
        for line in lines:
            if (share := share - size(line)) < 0:
                break
            kept.append(both_ends(line.removesuffix("\r"), width))
        name = f"{change.old_path} → {change.path}" if change.change == "renamed" else change.path
        title = f"{name} ({change.change}, +{change.added} −{change.removed})"
        excerpts.append(FileExcerpt(title, kept, len(lines) - len(kept)))
    return excerpts


def _lines_of(change: FileChange) -> list[str]:
    header, mark, hunks = change.text.removesuffix("\n").partition("\n@@")
    # Without hunks, the header is all that tells of a new mode or binary content.
    return f"@@{hunks}".split("\n") if mark else header.split("\n")[1:]
