"""A results folder as an editor shows it, kept up to date without reading all of it again.

Of a run that has ended it keeps a row and the takeaways, and none of the records.
"""

import itertools
from dataclasses import dataclass
from pathlib import Path

from zelda.analysis.takeaways import Takeaways, takeaways
from zelda.editing.survey import Stamp, stamps
from zelda.errors import ZeldaError
from zelda.records.results import Results
from zelda.report.rows import LOOSE, Row, damaged_row, loose_row, loose_rows, rows_below, run_row
from zelda.report.text import one_line
from zelda.runs.control import worker_lives
from zelda.runs.live import LiveRun
from zelda.runs.status import Run, read_member, read_run


@dataclass(frozen=True)
class Entry:
    row: Row
    created_at: str = ""
    members: frozenset[str] = frozenset()
    takeaways: Takeaways | None = None
    step: str = ""
    """What happened last, in a run that is under way."""
    share_done: float = 0


class Catalog:
    """Its methods are for one thread at a time. Any thread may read its attributes."""

    def __init__(self, folder: Path) -> None:
        self.results = Results(folder)
        self.entries: dict[str, Entry] = {}
        """Newest first."""
        self.takeaways: list[Takeaways] = []
        self._evaluations: set[str] = set()
        self._stamps: dict[str, list[Stamp]] = {}
        self._live: dict[str, LiveRun] = {}
        self._revisions = itertools.count(1)

    def refresh(self) -> bool:
        """Whether anything changed."""
        names = {name for name in self.results.names() if not {":", "\\"} & set(name)}
        unknown = names - self._evaluations - self._stamps.keys()
        found = (self._evaluations & names) | set(filter(self.results.is_evaluation, unknown))
        touched, self._evaluations = found ^ self._evaluations, found
        before = self._stamps
        self._stamps = {id: stamp for id in names - found if (stamp := self._stamp(id))[0]}

        entries = {id: entry for id, entry in self.entries.items() if id in self._stamps}
        moved = {id for id, stamp in self._stamps.items() if stamp != before.get(id)}
        self._live = {id: live for id, live in self._live.items() if id in entries}
        moved |= {id for id, live in self._live.items() if not worker_lives(live.run.folder)}
        for id in moved:
            entries[id] = self._read(id)
        for id, live in self._live.items():
            if id not in moved and live.advance():
                entries[id] = self._entry(live.run)
        # A run does not own its evaluations: another may have graded them again.
        touched.update(*(entries[id].members for id in moved))
        for id in [id for id in entries if id not in moved and entries[id].members & touched]:
            entries[id] = self._read(id)

        if entries == self.entries and not touched:
            return False
        ordered = sorted(entries.items(), key=lambda p: (p[1].created_at, p[0]), reverse=True)
        self.entries = dict(ordered)
        self.takeaways = [entry.takeaways for _, entry in ordered if entry.takeaways]
        return True

    def run(self, id: str) -> Run:
        return self._live[id].run if id in self._live else read_run(self.results, id)

    def rows(self, run: str | None = None, group: str | None = None) -> list[Row]:
        """The runs, or what lies below one, or below a group in it."""
        if run is None:
            count = len(self._loose())
            loose = [loose_row(count).with_(revision=count)] * bool(count)
            return [entry.row for entry in self.entries.values()] + loose
        if run == LOOSE:
            return loose_rows([read_member(self.results, id) for id in self._loose()], group)
        steps = self._live[run].steps if run in self._live else {}
        return rows_below(self.run(run).evaluations, steps, group)

    def _loose(self) -> list[str]:
        members = (entry.members for entry in self.entries.values())
        return sorted(self._evaluations.difference(*members), reverse=True)

    def _stamp(self, id: str) -> list[Stamp]:
        run = self.results.run(id)
        return list(stamps([run.file, run.worker_pid, run.cancel_request]).values())

    def _read(self, id: str) -> Entry:
        self._live.pop(id, None)
        try:
            if worker_lives(self.results.run(id)):
                self._live[id] = LiveRun(self.results, id)
            return self._entry(self.run(id))
        except ZeldaError as error:
            return Entry(damaged_row(id, error))

    def _entry(self, run: Run) -> Entry:
        live = self._live.get(run.id)
        row = run_row(run, live=bool(live)).with_(revision=next(self._revisions))
        members = frozenset(evaluation.id for evaluation in run.evaluations)
        if not live:
            # What was cancelled may have been so because of what it showed.
            compared = run.comparisons * (run.status != "cancelled")
            found = takeaways(run.id, run.evaluations, compared)
            return Entry(row, run.file.created_at, members, found)
        id, step = next(reversed(live.steps.items()), ("", ""))
        said = next((f"{e.suite}: {step}" for e in run.evaluations if e.id == id), "")
        ended = sum(not evaluation.unfinished for evaluation in run.evaluations)
        share = ended / max(len(run.evaluations), 1)
        return Entry(row, run.file.created_at, members, None, one_line(said), share)
