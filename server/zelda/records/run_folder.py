"""Names the files of one run, and reads and writes its run.yaml."""

import json
import re
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from zelda.config.loading import load_model
from zelda.config.models import RunFile, TaskRef
from zelda.errors import Code
from zelda.records.files import write_atomically


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def file(self) -> Path:
        return self.path / "run.yaml"

    @property
    def events(self) -> Path:
        return self.path / "events.jsonl"

    @property
    def plan(self) -> Path:
        return self.path / "plan.json"

    @property
    def trim(self) -> Path:
        """Only a trim has this file."""
        return self.path / "trim.json"

    @property
    def summary(self) -> Path:
        return self.path / "summary.md"

    @property
    def cancel_request(self) -> Path:
        return self.path / "cancel"

    @property
    def worker_lock(self) -> Path:
        return self.path / "worker.lock"

    @property
    def launch_lock(self) -> Path:
        return self.path / "launch.lock"

    @property
    def worker_pid(self) -> Path:
        return self.path / "worker.pid"

    @property
    def worker_log(self) -> Path:
        return self.path / "worker.log"

    def load(self) -> RunFile:
        return load_model(self.file, RunFile, Code.RUN_FILE_INVALID)

    def save(self, run: RunFile) -> None:
        fields = run.model_dump(exclude_none=True, exclude={"tasks"})
        lines = [f"{key}: {_scalar(value)}" for key, value in fields.items()]
        lines += ["tasks:", *(_task_line(task.task_id) for task in run.tasks)]
        write_atomically(self.file, "\n".join([*lines, ""]).encode())

    def add_tasks(self, ids: list[str]) -> None:
        """Adds evaluations to run.yaml. People's comments stay if the list is last in the file."""
        if not ids:
            return
        run, text = self.load(), self.file.read_bytes().rstrip()
        if text.rpartition(b"\n")[2].startswith(b"  - task_id:"):
            write_atomically(
                self.file, text + "".join(f"\n{_task_line(id)}" for id in ids).encode() + b"\n"
            )
        else:
            tasks = [*run.tasks, *(TaskRef(task_id=id) for id in ids)]
            self.save(run.model_copy(update={"tasks": tasks}))

    def remove_tasks(self, ids: Set[str]) -> None:
        """Takes evaluations out of run.yaml. Comments stay unless those lines were edited."""
        lines = {_task_line(id).encode() for id in ids}
        text = self.file.read_bytes().splitlines(keepends=True)
        kept = [line for line in text if line.rstrip() not in lines]
        if len(text) - len(kept) == len(ids):
            write_atomically(self.file, b"".join(kept))
        else:
            run = self.load()
            tasks = [task for task in run.tasks if task.task_id not in ids]
            self.save(run.model_copy(update={"tasks": tasks}))

    def note_status(self, status: str) -> None:
        """Updates the copy of the status for those who read run.yaml. People's edits stay."""
        line = f"status: {_scalar(status)}".encode()
        write_atomically(self.file, re.sub(rb"(?m)^status:[^\r\n]*", line, self.file.read_bytes()))


def _scalar(text: str) -> str:
    """Quotes text as a JSON string, which means the same in every version of YAML."""
    return json.dumps(text, ensure_ascii=False)


def _task_line(id: str) -> str:
    return f"  - task_id: {_scalar(id)}"
