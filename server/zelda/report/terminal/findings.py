"""Shows findings in the way that a compiler prints its errors."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from zelda.language.findings.collect import FileFinding
from zelda.report.text import counted, one_line, visible

_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
# Of a long line, this many characters are shown before the finding's start, and from it on.
_BEFORE, _AFTER = 60, 100


def print_findings(console: Console, findings: Iterable[FileFinding], cwd: Path) -> None:
    for found in findings:
        # Wrapping would part the carets from what they point at.
        console.print(render_finding(found, cwd), soft_wrap=True)


def render_finding(found: FileFinding, cwd: Path) -> Text:
    finding, colour = found.finding, _COLOURS[found.severity]
    text = Text.assemble(
        (f"{_inert(shown_path(found.file, cwd))}:{found.line}:{found.column}: ", "bold"),
        (f"{found.severity}: ", f"bold {colour}"),
        one_line(finding.message, 500),
    )
    if found.line_text.strip():
        before, after = found.line_text[: found.column - 1], found.line_text[found.column - 1 :]
        lead = _inert(f"…{before[-_BEFORE:]}" if len(before) > _BEFORE else before)
        rest = _inert(f"{after[:_AFTER]}…" if len(after) > _AFTER else after)
        marked = _inert(after[: min(finding.span.end - finding.span.start, _AFTER)])
        text.append(f"\n  {lead}{rest}\n  ")
        text.append(" " * cell_len(lead) + "^" * max(1, cell_len(marked)), colour)
    return text.append(f"\n  {one_line(finding.remedy, 500)}")


def summary(findings: Sequence[FileFinding]) -> str:
    counts: Counter[str] = Counter(found.severity for found in findings)
    parts = [counted(counts[name], name) for name in _COLOURS if name in counts]
    return f"{', '.join(parts)}." if parts else "No problems found."


def _inert(text: str) -> str:
    return visible(text).replace("\t", " ").replace("\n", "\\n")


def shown_path(file: Path, cwd: Path) -> str:
    """Returns the path relative to `cwd`. On Windows, a file on another drive stays absolute."""
    return os.path.relpath(file, cwd) if file.drive == cwd.drive else str(file)
