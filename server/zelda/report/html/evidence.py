"""What the page shows of one evaluation's work, cut to the room that it has."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from zelda.errors import ZeldaError, explain
from zelda.records.criteria import Criterion, criteria
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.records.transcript import Transcript
from zelda.report.details import failing_output, notes
from zelda.workspace.patch import FileChange, read_patch

_TEXT = 6_000
_OUTPUT_LINES = 60
_MARKUP = 40
"""Roughly what the tags around a line or a step add to the page."""
_LINES = {"+": "added", "-": "removed", "@": "hunk"}
T = TypeVar("T")


@dataclass(frozen=True)
class Line:
    kind: str
    text: str


@dataclass(frozen=True)
class Step:
    """Something that the agent said, or with `tool`, a call that it made."""

    text: str
    by_sub_agent: bool
    tool: str | None = None
    result: str = ""
    failed: bool = False


@dataclass(frozen=True)
class Evidence:
    criteria: list[Criterion]
    notes: list[str]
    outputs: dict[str, str]
    changes: list[FileChange] | None
    diff: list[Line]
    lines_left_out: int
    steps: list[Step]
    steps_left_out: int


def cut(text: str, most: int = _TEXT) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most - 50]} … [cut: {len(text) - most + 50:,} more characters]"


def evidence(evaluation: Evaluation, results: Results, room: int) -> Evidence:
    remarks = notes(evaluation)

    def stored(read: Callable[[str], T | None]) -> T | None:
        """A damaged file costs its own part of the page, and no more."""
        try:
            return read(evaluation.id) if evaluation.timestamp else None
        except (ZeldaError, OSError) as error:
            remarks.append(explain(error).message)
            return None

    patch, transcript = stored(results.patch), stored(results.transcript)
    changes = None if patch is None else read_patch(patch)
    most = min(room // 4, _TEXT)
    outputs = {
        command: output if len(output) <= most else f"[the start is cut] … {output[50 - most :]}"
        for command, output in failing_output(evaluation, _OUTPUT_LINES).items()
    }
    lines = _first(_lines(changes or [], most), lambda line: len(line.text), room)
    steps = _steps(transcript or Transcript(), most)
    shown = _first(steps, lambda step: len(step.text + step.result + (step.tool or "")), room)
    return Evidence(criteria(evaluation), remarks, outputs, changes, *lines, *shown)


def _first(items: Iterable[T], size: Callable[[T], int], room: int) -> tuple[list[T], int]:
    """Those that fit, and how many do not."""
    kept: list[T] = []
    rest = iter(items)
    for item in rest:
        if (room := room - size(item) - _MARKUP) < 0:
            return kept, 1 + sum(1 for _ in rest)
        kept.append(item)
    return kept, 0


def _lines(changes: Iterable[FileChange], most: int) -> Iterator[Line]:
    for change in changes:
        name = f"{change.old_path} → " * (change.change == "renamed") + change.path
        yield Line("file", f"{name} ({change.change}, +{change.added} −{change.removed})")
        header, mark, hunks = change.text.removesuffix("\n").partition("\n@@")
        # Without hunks, the header is all that tells of a new mode or binary content.
        for line in f"@@{hunks}".split("\n") if mark else header.split("\n")[1:]:
            yield Line(_LINES.get(line[:1], "same"), cut(line.removesuffix("\r"), most))


def _steps(transcript: Transcript, most: int) -> Iterator[Step]:
    for message in transcript.messages:
        nested = bool(message.parent_tool_use_id)
        if message.content:
            yield Step(cut(message.content, most), nested)
        for call in message.tool_calls:
            given, result = cut(_arguments(call.input), most), cut(call.result or "", most)
            yield Step(given, nested, cut(call.describe(), 200), result, call.is_error)


def _arguments(given: object) -> str:
    if isinstance(given, dict):
        return "\n".join(f"{name}: {_text(value)}" for name, value in given.items())
    return "" if given is None else _text(given)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
