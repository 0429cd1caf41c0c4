"""What passes through the scheduler. None of it holds a key, or a path of the project."""

import zlib
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from zelda.agent.script import Script
from zelda.metrics.work import Work
from zelda.records.evaluation import Evaluation
from zelda.records.files import Record
from zelda.records.transcript import Transcript

Packed = tuple[bytes, bytes | None]
"""A transcript and a patch. Compressed, because the scheduler keeps its latest messages."""


class Brief(Record):
    """What a worker needs once for a run, beside the snapshot."""

    run_id: str
    script: Script | None
    suites: list[dict[str, Any]]
    starts: dict[str, int]


@dataclass(frozen=True)
class Order:
    """One attempt at one evaluation."""

    key: str
    """Of its Dask task."""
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


class Message(TypedDict):
    """From a worker, as a Dask event. Those of one attempt arrive in order."""

    key: str
    worker: str
    """Its address, which the scheduler adds."""
    kind: Literal["taken", "event", "work", "record"]
    content: tuple[Any, ...]


def pack(transcript: Transcript, patch: bytes | None) -> Packed:
    text = transcript.model_dump_json().encode()
    return zlib.compress(text, 1), None if patch is None else zlib.compress(patch, 1)


def unpack(packed: Packed) -> tuple[Transcript, bytes | None]:
    text, patch = packed
    transcript = Transcript.model_validate_json(zlib.decompress(text))
    return transcript, None if patch is None else zlib.decompress(patch)
