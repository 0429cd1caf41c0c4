"""Keeps an editor's view of a results folder up to date without reading all of it again.

For a run that has ended it keeps a row and a digest, and none of the records.
"""

import itertools
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from zelda.errors import ZeldaError
from zelda.experiment.digest import RunDigest, digest_run, digest_trim
from zelda.language.projects import FileStamp, stamps
from zelda.records.results import Results
from zelda.report.decision.summary import decision_of
from zelda.report.editor.rows import (
    NO_RUN,
    Row,
    damaged_row,
    no_run_row,
    rows_below,
    rows_in_no_run,
    run_row,
)
from zelda.report.editor.suite_states import ItemState, suite_states
from zelda.report.figures import forecast, money
from zelda.report.text import one_line
from zelda.runs.control import worker_lives
from zelda.runs.forecast import forecast_of
from zelda.runs.live import LiveRun
from zelda.runs.status import Run, read_evaluation_or_error, read_run


@dataclass(frozen=True)
class CatalogEntry:
    row: Row
    created_at: str = ""
    members: frozenset[str] = frozenset()
    digest: RunDigest | None = None
    step: str = ""
    """This is what happened last in a run that is under way."""
    share_done: float = 0
    launched_at: str = ""
    """This is when its first trial was planned. A second grading leaves it as it was."""


class Catalog:
    """Lists the runs of a results folder.

    Only one thread at a time may call its methods. Any thread may read its attributes.
    """

    def __init__(self, folder: Path) -> None:
        self.results = Results(folder)
        self.entries: dict[str, CatalogEntry] = {}
        """The newest run comes first."""
        self.digests: list[RunDigest] = []
        self._evaluations: set[str] = set()
        self._stamps: dict[str, list[FileStamp]] = {}
        self._live: dict[str, LiveRun] = {}
        # A client keeps rows by their revision, so a restarted server must not repeat one.
        self._revisions = itertools.count(time.time_ns() // 1000)

    def refresh(self) -> bool:
        """Reads what has changed on disk, and tells whether anything had."""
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
        by_launch = sorted(self.entries.values(), key=lambda entry: entry.launched_at, reverse=True)
        self.digests = [entry.digest for entry in by_launch if entry.digest]
        return True

    def run(self, id: str) -> Run:
        return self._live[id].run if id in self._live else read_run(self.results, id)

    def rows(self, run: str | None = None, group: str | None = None) -> list[Row]:
        """Returns the rows of all runs, or those below one run, or those below a group in it."""
        if run is None:
            rows = [entry.row for entry in self.entries.values()]
            if count := len(self._ids_in_no_run()):
                rows.append(no_run_row(count).at_revision(count))
            return rows
        if run == NO_RUN:
            return rows_in_no_run(
                [read_evaluation_or_error(self.results, id) for id in self._ids_in_no_run()], group
            )
        steps = self._live[run].steps if run in self._live else {}
        found = self.run(run)
        return rows_below(found.evaluations, steps, group, decision_of(found))

    def last_states(self, suites: Collection[str]) -> list[ItemState]:
        """Returns the state that each of these suites got in the last ended run that had it."""
        last = {suite: run.run_id for run in reversed(self.digests) for suite, _ in run.rulings}
        return [
            state
            for id in {last[suite] for suite in suites if suite in last}
            for state in suite_states(self.run(id))
            if last.get(state.name) == id
        ]

    def _ids_in_no_run(self) -> list[str]:
        members = (entry.members for entry in self.entries.values())
        return sorted(self._evaluations.difference(*members), reverse=True)

    def _stamp(self, id: str) -> list[FileStamp]:
        run = self.results.run(id)
        return list(stamps([run.file, run.worker_pid, run.cancel_request]).values())

    def _read(self, id: str) -> CatalogEntry:
        self._live.pop(id, None)
        try:
            if worker_lives(self.results.run(id)):
                self._live[id] = LiveRun(self.results, id)
            return self._entry(self.run(id))
        except ZeldaError as error:
            return CatalogEntry(damaged_row(id, error))

    def _entry(self, run: Run) -> CatalogEntry:
        live = self._live.get(run.id)
        row = run_row(run, live=bool(live)).at_revision(next(self._revisions))
        members = frozenset(evaluation.id for evaluation in run.evaluations)
        launched = min((e.timestamp for e in run.evaluations if e.timestamp), default="")
        if not live and run.trim and run.trim_plan:
            found = None if run.trim_is_open else digest_trim(run.id, run.trim, run.trim_plan)
            return CatalogEntry(row, run.file.created_at, members, found, launched_at=launched)
        if not live:
            # A run may have been cancelled because of what it showed, which biases its comparisons.
            compared = [] if run.status == "cancelled" else run.comparisons
            found = digest_run(run.id, run.evaluations, compared)
            return CatalogEntry(row, run.file.created_at, members, found, launched_at=launched)
        id, step = next(reversed(live.steps.items()), ("", ""))
        said = next((f"{e.suite}: {step}" for e in run.evaluations if e.id == id), "")
        if expected := forecast_of(run.evaluations):
            said = f"({money(run.cost_usd)}{forecast(expected)}) {said}"
        ended = sum(not evaluation.unfinished for evaluation in run.evaluations)
        share = ended / max(run.planned_count if run.trim else len(run.evaluations), 1)
        return CatalogEntry(row, run.file.created_at, members, None, one_line(said), share)
