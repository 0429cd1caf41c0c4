"""Find the judge's latest rulings on a suite's criteria, for hints and hovers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from zelda.config.discovery import suite_name
from zelda.config.kinds import SUITE
from zelda.lsp.buffers import Buffer
from zelda.lsp.state import ServerState
from zelda.yamldoc.document import Node

if TYPE_CHECKING:
    from zelda.report.editor.annotations import Note


def judged_criteria(
    state: ServerState, buffer: Buffer, start: int, end: int
) -> Iterator[tuple[Node, "Note"]]:
    """Yield the criteria in this range, if the suite has been run with this prompt."""
    runs = state.watcher.digests(buffer.source.project) if state.shows_results else []
    if not runs or buffer.source.kind is not SUITE:
        return
    prompt, listed = buffer.document.get("prompt"), buffer.document.get("acceptanceCriteria")
    task = suite_name(buffer.source.path) or "", str(prompt.value if prompt else "")
    if run := next((run for run in runs if run.rulings.get(task)), None):
        from zelda.report.editor.annotations import criterion_note

        for item in listed.items or () if listed else ():
            if start <= item.end and item.start <= end and str(item.value) in run.rulings[task]:
                yield item, criterion_note(run.rulings[task][item.value], run)
