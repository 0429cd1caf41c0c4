"""Reads and writes the results folder, which has one folder for each evaluation and each run."""

import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path

from zelda.errors import Code, ZeldaError
from zelda.records.evaluation import Evaluation
from zelda.records.files import timestamp, write_atomically
from zelda.records.original import implied_result
from zelda.records.run_folder import RunFolder
from zelda.records.transcript import Transcript, is_altered


@dataclass(frozen=True)
class Results:
    folder: Path

    def path(self, id: str) -> Path:
        """Returns the folder for an id, and refuses any id that would lead outside the results."""
        if id in ("", ".", "..") or set(id) & set("/\\:\0"):
            raise ZeldaError(
                Code.ID_INVALID,
                f"'{id}' is not the id of an evaluation or a run",
                "Give an id such as RUN-20260131-001, a unique start of one, or 'latest'.",
            )
        return self.folder / id

    def names(self) -> list[str]:
        return os.listdir(self.folder) if self.folder.is_dir() else []  # noqa: PTH208

    def is_evaluation(self, id: str) -> bool:
        return (self.path(id) / "result.json").exists()

    def is_run(self, id: str) -> bool:
        return self.run(id).file.exists()

    def run(self, id: str) -> RunFolder:
        return RunFolder(self.path(id))

    def new_run(self) -> RunFolder:
        stem = f"RUN-{timestamp()[:10].replace('-', '')}-"
        numbers = [name.removeprefix(stem) for name in self.names() if name.startswith(stem)]
        last = max((int(number) for number in numbers if number.isdecimal()), default=0)
        return self.run(
            next(filter(self._claim, (f"{stem}{n:03}" for n in itertools.count(last + 1))))
        )

    def new_evaluation_id(self, suite: str) -> str:
        moment = timestamp().removesuffix("Z").replace(".", ":")
        stem = f"{suite}-{moment}".replace(":", "-").replace("\\", "-")
        ids = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
        return next(filter(self._claim, ids))

    def _claim(self, id: str) -> bool:
        """Makes the id's folder, and tells whether the id was still free.

        Making a folder is atomic, so of two launches that want one id only one gets it.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self.path(id).mkdir()
        except FileExistsError:
            return False
        return True

    def load(self, id: str) -> Evaluation:
        file = self.path(id) / "result.json"
        evaluation = Evaluation.load(file)
        if evaluation.id != id:  # Its folder was renamed, and the folder is what holds its files.
            evaluation = evaluation.renamed(id)
        if evaluation.format_version:
            return evaluation
        return evaluation.with_implied(implied_result(evaluation))

    def save(self, evaluation: Evaluation, *, durable: bool = True) -> None:
        evaluation.save(self.path(evaluation.id) / "result.json", durable=durable)

    def previous_file(self, id: str) -> Path:
        return self.path(id) / "result.previous.json"

    def keep_grading(self, evaluation: Evaluation) -> None:
        """Keeps a copy of the record under the number of its grading, before that is replaced."""
        folder, previous = self.path(evaluation.id) / "gradings", self.previous_file(evaluation.id)
        is_first = not folder.exists()
        folder.mkdir(exist_ok=True)
        if is_first and previous.exists():  # An earlier version kept only this one.
            write_atomically(folder / "0.json", previous.read_bytes())
        evaluation.save(folder / f"{evaluation.grading}.json")

    def next_grading(self, evaluation: Evaluation) -> int:
        kept = (self.path(evaluation.id) / "gradings").glob("*.json")
        return 1 + max([evaluation.grading, *(int(f.stem) for f in kept if f.stem.isdecimal())])

    def transcript(self, id: str) -> Transcript | None:
        file = self.path(id) / "transcript.json"
        return Transcript.load(file) if file.exists() else None

    def save_transcript(self, id: str, transcript: Transcript) -> None:
        transcript.save(self.path(id) / "transcript.json")

    def has_work(self, id: str) -> bool:
        """Tells whether a session came to its end and was stored whole. The patch comes last."""
        try:
            transcript = self.transcript(id) if (self.path(id) / "changes.patch").exists() else None
        except ZeldaError:
            return False
        if transcript is None or transcript.ending == "interrupted":
            return False
        return not is_altered(self.patch(id) or b"", transcript.patch_seal)

    def has_altered_patch(self, id: str) -> bool:
        """Tells whether a secret was blanked in the agent's own part of the stored changes."""
        patch = self.patch(id) or b""
        if not is_altered(patch, None):
            return False
        transcript = self.transcript(id)
        return is_altered(patch, transcript.patch_seal if transcript else None)

    def drop_patch(self, id: str) -> None:
        (self.path(id) / "changes.patch").unlink(missing_ok=True)

    def patch(self, id: str) -> bytes | None:
        file = self.path(id) / "changes.patch"
        return file.read_bytes() if file.exists() else None

    def save_patch(self, id: str, patch: bytes) -> None:
        write_atomically(self.path(id) / "changes.patch", patch)


def suite_of(id: str) -> str:
    """Returns the name of an evaluation's suite, judging by its id alone."""
    return re.sub(r"-\d{4}-\d\d-\d\dT[\d-]+$", "", id)
