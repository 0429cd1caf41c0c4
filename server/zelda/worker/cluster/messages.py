"""These messages pass through the scheduler. None holds a key, or a path of the project."""

import zlib
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from zelda.agents.scripted.script import Script
from zelda.records.evaluation import Evaluation
from zelda.records.files import Record
from zelda.records.transcript import Transcript, Work

Packed = tuple[bytes, bytes | None]
"""The transcript and the patch are compressed, because the scheduler keeps its latest messages."""


class RunDescription(Record):
    """Holds what a worker needs once for a run, beside the snapshot."""

    run_id: str
    script: Script | None
    suites: list[dict[str, Any]]
    starts: dict[str, int]
    variables: dict[str, str] = {}
    """These come from the project's settings, which are a part of the snapshot."""


@dataclass(frozen=True)
class Assignment:
    """Describes one attempt at one evaluation."""

    key: str
    """This is the key of its Dask task."""
    token: str
    """Tells this dispatch from all others, earlier ones of its run included."""
    topic: str
    record: str
    stored: Packed | None

    def evaluation(self) -> Evaluation:
        return Evaluation.model_validate_json(self.record)

    def work(self) -> Work | None:
        transcript, patch = unpack(self.stored) if self.stored else (None, None)
        return Work(transcript, patch) if transcript and patch is not None else None


class WorkerMessage(TypedDict):
    """Comes from a worker, as a Dask event. Those of one attempt arrive in order."""

    key: str
    worker: str
    """The scheduler adds this address."""
    kind: Literal["taken", "event", "work", "traceback", "record"]
    content: tuple[Any, ...]


def pack(transcript: Transcript, patch: bytes | None) -> Packed:
    text = transcript.model_dump_json().encode()
    return zlib.compress(text, 1), None if patch is None else zlib.compress(patch, 1)


def unpack(packed: Packed) -> tuple[Transcript, bytes | None]:
    text, patch = packed
    transcript = Transcript.model_validate_json(zlib.decompress(text))
    return transcript, None if patch is None else zlib.decompress(patch)
