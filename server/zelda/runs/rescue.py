"""Keeps in the cache what a worker could not write to the results, until `resume` takes it back.

That happens when the results disk fills, or when the project is moved during a run.
"""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from zelda.errors import Code, ZeldaError
from zelda.records.evaluation import Evaluation, Failure
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.workspace.places import cache_folder, remove_tree


@dataclass(frozen=True)
class RescueFolder:
    """Has the layout of a results folder, and one more file that says what went wrong."""

    path: Path

    @classmethod
    def of_worker(cls, run_id: str, pid: int) -> Self:
        """The name leaves out the project's path, so that it is found again after a move."""
        return cls(cache_folder() / "rescued" / f"{run_id}-{pid}")

    @classmethod
    def of(cls, run: RunFolder) -> Self | None:
        """Returns what the run's last worker left, if it left anything."""
        with contextlib.suppress(OSError, ValueError):
            if (folder := cls.of_worker(run.id, int(run.worker_pid.read_bytes()))).path.is_dir():
                return folder
        return None

    @property
    def results(self) -> Results:
        return Results(self.path)

    @property
    def cause_file(self) -> Path:
        return self.path / "cause.json"

    def ending_of(self, unfinished: Evaluation) -> Evaluation | None:
        """Returns the record that the worker would have stored for this evaluation."""
        with contextlib.suppress(ZeldaError):
            return self.results.load(unfinished.id)
        with contextlib.suppress(ZeldaError):
            return unfinished.failed_with(Failure.load(self.cause_file).as_error())
        return None

    def remove(self) -> None:
        remove_tree(self.path)


def take_back(results: Results, evaluation: Evaluation) -> None:
    """Moves an evaluation's rescued files to the results. Its record goes last."""
    id, run_id = evaluation.id, evaluation.run_id
    rescue = RescueFolder.of(results.run(run_id)) if run_id else None
    if not (rescue and rescue.results.is_evaluation(id) and evaluation.status == "error"):
        return
    if transcript := rescue.results.transcript(id):
        results.save_transcript(id, transcript)
    if (patch := rescue.results.patch(id)) is not None:
        results.save_patch(id, patch)
    results.save(rescue.results.load(id))
    remove_tree(rescue.results.path(id))


def results_moved(run: RunFolder) -> ZeldaError:
    return ZeldaError(
        Code.RESULTS_MOVED,
        f"{run.path.parent} was moved or removed while {run.id} was under way",
        "Sessions that had begun go on to their end, and are kept. After that, "
        f"`zelda resume {run.id}` in the project's new place does what is missing.",
    )


def results_unwritable(run: RunFolder, error: OSError) -> ZeldaError:
    return ZeldaError(
        Code.RESULTS_UNWRITABLE,
        f"Could not write to {run.path.parent}: {error.strerror or error}",
        "Sessions that had begun are kept. Free some space or correct the permissions, and "
        f"`zelda resume {run.id}` does what is missing.",
    )
