"""Catches what cannot be written to the results, so that no session that was paid for is lost."""

import contextlib
import os
from collections.abc import Iterator

from zelda.errors import ZeldaError
from zelda.records.evaluation import Evaluation, Failure
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.records.transcript import Transcript
from zelda.runs.rescue import RescueFolder, results_moved, results_unwritable
from zelda.workspace.places import remove_tree


class SafetyNet:
    """Holds files in memory as well as in the cache, which may lie on the same full disk."""

    def __init__(self, run: RunFolder) -> None:
        self._run = run
        self._rescue = RescueFolder.of_worker(run.id, os.getpid())
        self._failure: ZeldaError | None = None
        self._records: dict[str, Evaluation] = {}
        self._work: dict[str, tuple[Transcript, bytes | None]] = {}

    @property
    def failure(self) -> ZeldaError | None:
        """Says why the results cannot be written. Once there is a reason, no session may start."""
        if not self._failure and not self._run.path.is_dir():
            self._failure = results_moved(self._run)
        return self._failure

    @contextlib.contextmanager
    def catching(self) -> Iterator[None]:
        """Notes a failed write instead of raising it, which would end the sessions under way."""
        try:
            yield
        except OSError as error:
            self._failure = self.failure or results_unwritable(self._run, error)

    def holds(self, id: str) -> bool:
        return id in self._work or id in self._records

    def hold_work(self, record: Evaluation, transcript: Transcript, patch: bytes | None) -> None:
        self._work[record.id] = transcript, patch
        self.hold_record(record)

    def hold_record(self, record: Evaluation) -> None:
        assert self._failure
        self._records[record.id] = record.failed_with(self._failure)
        with contextlib.suppress(OSError):  # `close` tries again.
            self._write(self._rescue.results, record.id)

    def close(self) -> None:
        """Writes all that it holds. Call this once the workspaces and seeds have made room."""
        if not self._failure:
            return
        for id in self._records:
            try:
                self._write(self._rescue.results, id)
            except OSError:
                with contextlib.suppress(OSError):
                    if self._run.path.is_dir():
                        self._write(Results(self._run.path.parent), id)
                        remove_tree(self._rescue.results.path(id))
        with contextlib.suppress(OSError):
            self._rescue.path.mkdir(parents=True, exist_ok=True)
            Failure.of(self._failure).save(self._rescue.cause_file)

    def _write(self, results: Results, id: str) -> None:
        results.path(id).mkdir(parents=True, exist_ok=True)
        results.save(self._records[id])  # The cost is kept even if the work does not fit.
        if id in self._work:
            transcript, patch = self._work[id]
            results.save_transcript(id, transcript)
            if patch is not None:
                results.save_patch(id, patch)
