"""A run that is under way, kept up to date by reading only the records that its events name."""

from dataclasses import replace

from zelda.records.events import EventReader
from zelda.records.results import Results
from zelda.runs.status import read_member, read_run, status_of


class LiveRun:
    def __init__(self, results: Results, id: str) -> None:
        self._results = results
        self._reader = EventReader(results.run(id).events)
        self.steps: dict[str, str] = {}
        """What each active evaluation did last, the latest last."""
        self._read_events()  # Before the records, so that no change falls between the two.
        self.run = read_run(results, id)

    def advance(self) -> bool:
        """Whether anything has happened."""
        if not (changed := self._read_events()):
            return False
        evaluations = [
            read_member(self._results, e.id) if e.id in changed else e for e in self.run.evaluations
        ]
        status = status_of(self.run.folder, {evaluation.status for evaluation in evaluations})
        self.run = replace(self.run, evaluations=evaluations, status=status)
        return True

    def _read_events(self) -> set[str]:
        changed = set()
        for event in self._reader.read_new():
            if event.type == "run_started":  # What an earlier worker was doing is over.
                self.steps.clear()
            if event.task_id:
                changed.add(event.task_id)
                self.steps.pop(event.task_id, None)
                if event.type != "evaluation_finished":
                    self.steps[event.task_id] = event.text
        return changed
