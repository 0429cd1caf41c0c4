"""Collects what the page shows of one evaluation's work, cut to the room that it has."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from zelda.agents.registry import agent_named
from zelda.errors import ZeldaError, explain
from zelda.records.evaluation import Evaluation
from zelda.records.measurements import Ruling
from zelda.records.results import Results
from zelda.records.transcript import Transcript
from zelda.report.details import notes
from zelda.report.excerpts import FileExcerpt, both_ends, diff_excerpts, shares
from zelda.report.failures import FailedCommand, failed_commands, reason
from zelda.workspace.patch import FileChange, read_patch

_TEXT = 6_000
_OUTPUT_LINES = 60
_MARKUP = 40
"""The tags around a line or a step add roughly this many characters to the page."""
# These sizes are in characters. The diffs and transcripts of a page share one allowance, so that a
# browser can still open a run of thousands of evaluations.
_PAGE, _LEAST, _MOST = 10_000_000, 2_000, 150_000
T = TypeVar("T")


@dataclass(frozen=True)
class TranscriptStep:
    """Holds something that the agent said or, if `tool` is set, a call that it made."""

    text: str
    by_sub_agent: bool
    tool: str | None = None
    result: str = ""
    failed: bool = False


@dataclass(frozen=True)
class Evidence:
    criteria: list[Ruling]
    notes: list[str]
    commands: list[FailedCommand]
    changes: list[FileChange] | None
    diff: list[FileExcerpt]
    first_steps: list[TranscriptStep]
    steps_left_out: int
    last_steps: list[TranscriptStep]


def cut(text: str, most: int = _TEXT) -> str:
    return both_ends(text, most)


def rooms(evaluations: Sequence[Evaluation]) -> dict[str, int]:
    """Gives each evaluation the room for its diff, and again for its transcript.

    Those that did not simply pass are served first, because they are the ones that people open.
    """
    left = _PAGE // 2 - _LEAST * len(evaluations)
    found: dict[str, int] = {}
    for clean in (False, True):
        group = [one.id for one in evaluations if (reason(one) is None) == clean]
        given = shares([_MOST - _LEAST] * len(group), left)
        found |= {id: _LEAST + share for id, share in zip(group, given, strict=True)}
        left -= sum(given)
    return found


def evidence(evaluation: Evaluation, results: Results, room: int) -> Evidence:
    remarks = notes(evaluation)

    def stored(read: Callable[[str], T | None]) -> T | None:
        """Reads a stored file. A damaged one costs only its own part of the page."""
        try:
            return read(evaluation.id) if evaluation.timestamp else None
        except (ZeldaError, OSError) as error:
            remarks.append(explain(error).message)
            return None

    patch, transcript = stored(results.patch), stored(results.transcript)
    changes = None if patch is None else read_patch(patch)
    most = min(room // 4, _TEXT)
    commands = [
        replace(one, output=cut(one.output, most))
        for one in failed_commands(evaluation, _OUTPUT_LINES)
    ]
    diff = diff_excerpts(changes or [], room, width=most, markup=_MARKUP)
    steps = _ends_of(list(_steps(transcript or Transcript(), most)), room)
    return Evidence(evaluation.metrics.rulings, remarks, commands, changes, diff, *steps)


def _ends_of(
    steps: list[TranscriptStep], room: int
) -> tuple[list[TranscriptStep], int, list[TranscriptStep]]:
    """Returns the first and the last steps that fit, and the number of those between them."""
    first = last = 0
    while first + last < len(steps):
        step = steps[first] if first < last else steps[-1 - last]
        if (room := room - len(step.text + step.result + (step.tool or "")) - _MARKUP) < 0:
            break
        first, last = (first + 1, last) if first < last else (first, last + 1)
    return steps[:first], len(steps) - first - last, steps[len(steps) - last :]


def _steps(transcript: Transcript, most: int) -> Iterator[TranscriptStep]:
    for message in transcript.messages:
        nested = bool(message.parent_tool_use_id)
        if message.content:
            yield TranscriptStep(cut(message.content, most), nested)
        for call in message.tool_calls:
            given, result = cut(_arguments(call.input), most), cut(call.result or "", most)
            yield TranscriptStep(
                given,
                nested,
                cut(agent_named(transcript.agent).describe_call(call), 200),
                result,
                call.is_error,
            )


def _arguments(given: object) -> str:
    if isinstance(given, dict):
        return "\n".join(f"{name}: {_text(value)}" for name, value in given.items())
    return "" if given is None else _text(given)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
