"""Adds up the summaries of sessions into an audit."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from zelda.audit.summary import Summary
from zelda.config.expectations import Expectation
from zelda.setup.pieces import Piece

MOST_EXAMPLES = 5
_FEWEST_FAILURES = 2
_LOWEST_SHARE = 0.25


@dataclass(frozen=True)
class Example:
    session: str
    timestamp: str
    evidence: str
    file: str
    folder: str


@dataclass(frozen=True)
class Rate:
    """Counts sessions. Those in which Zelda cannot tell are not among the `applied`."""

    applied: int
    broken: int
    unknown: int

    @property
    def followed(self) -> int:
        return self.applied - self.broken


@dataclass(frozen=True)
class Added:
    commit: str
    timestamp: str


@dataclass(frozen=True)
class Instruction:
    """Holds an expectation, and the line of the set-up that it stands for, if that is known."""

    expectation: Expectation
    file: str | None = None
    """This is relative to the repository's root."""
    line: int | None = None
    """This is counted from 0."""
    added: Added | None = None


@dataclass(frozen=True)
class Adherence:
    instruction: Instruction
    rate: Rate
    before: Rate | None
    after: Rate | None
    """These are the rates in the sessions that began before and after the line was added."""
    examples: list[Example]


@dataclass(frozen=True)
class PieceUse:
    piece: Piece
    used: int
    added: Added | None = None
    sessions_since: int | None = None
    """These are looked up only for a piece that no session used."""


@dataclass(frozen=True)
class FailingCommand:
    command: str
    tried: int
    failed: int
    examples: list[Example]


@dataclass(frozen=True)
class Audit:
    repository: Path
    folder: Path
    """This is where the logs were looked for."""
    is_agents_folder: bool
    sessions: int
    unreadable: int
    first: str | None
    last: str | None
    drafted: bool
    """The project has no expectations, so these were drafted by rule."""
    expectations: list[Adherence]
    for_the_judge: list[str]
    """These expectations were left out, because only a model could check them."""
    pieces: list[PieceUse]
    commands: list[FailingCommand]


def adherence(number: int, instruction: Instruction, summaries: Sequence[Summary]) -> Adherence:
    def rate(sessions: Iterable[Summary]) -> Rate:
        counts = Counter(one.results[number].result for one in sessions)
        return Rate(counts["followed"] + counts["broken"], counts["broken"], counts["unknown"])

    examples = _newest(
        Example(one.id, found.timestamp, found.evidence, one.file, one.folder)
        for one in summaries
        if (found := one.results[number]).result == "broken"
    )
    before = after = None
    if added := instruction.added:
        before = rate(one for one in summaries if one.started < added.timestamp)
        after = rate(one for one in summaries if one.started >= added.timestamp)
    return Adherence(instruction, rate(summaries), before, after, examples)


def sessions_using(is_use: Callable[[str, str], bool], summaries: Sequence[Summary]) -> int:
    uses = {call for call in {call for one in summaries for call in one.used} if is_use(*call)}
    return sum(not uses.isdisjoint(one.used) for one in summaries)


def failing_commands(summaries: Sequence[Summary]) -> list[FailingCommand]:
    tried = Counter(name for one in summaries for name in one.tried)
    failed = Counter(name for one in summaries for name in one.failed)
    return [
        FailingCommand(name, tried[name], count, _failures(name, summaries))
        for name, count in sorted(failed.items(), key=lambda pair: (-pair[1], pair[0]))
        if count >= max(_FEWEST_FAILURES, _LOWEST_SHARE * tried[name])
    ]


def _failures(name: str, summaries: Sequence[Summary]) -> list[Example]:
    return _newest(
        Example(one.id, found.timestamp, found.evidence, one.file, one.folder)
        for one in summaries
        if (found := one.failed.get(name))
    )


def _newest(examples: Iterable[Example]) -> list[Example]:
    return sorted(examples, key=lambda one: one.timestamp, reverse=True)[:MOST_EXAMPLES]
