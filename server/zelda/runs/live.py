"""Keeps a run that is under way up to date, by reading only the records that its events name."""

from zelda.records.events import EventReader
from zelda.records.results import Results
from zelda.runs.status import read_evaluation_or_error, read_run


class LiveRun:
    def __init__(self, results: Results, id: str) -> None:
        self._results = results
        self._reader = EventReader(results.run(id).events)
        self.steps: dict[str, str] = {}
        """This holds what each active evaluation did last. The most recent comes last."""
        # The events are read before the records, so that no change falls between the two.
        self._read_events()
        self.run = read_run(results, id)

    def advance(self) -> bool:
        """Reads what is new, and tells whether anything has happened."""
        if not (changed := self._read_events()):
            return False
        if self.run.trim and not changed <= {e.id for e in self.run.evaluations}:  # A new stage.
            self.run = read_run(self._results, self.run.id)
            return True
        evaluations = [
            read_evaluation_or_error(self._results, e.id) if e.id in changed else e
            for e in self.run.evaluations
        ]
        self.run = self.run.with_evaluations(evaluations)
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
