"""Groups logs into sessions and summarises each, reading only what changed since the last time."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from zelda.agents.logs import LogHead, Logs, PastSession
from zelda.audit.summary import Summary
from zelda.audit.tally import Added
from zelda.records.files import write_atomically

T = TypeVar("T")


class Cache(msgspec.Struct):
    """Holds what the last audit found. It may be deleted at any time."""

    question: str = ""
    """This stands for all that a summary depends on, apart from its logs."""
    heads: dict[bytes, LogHead] = {}
    summaries: dict[bytes, Summary] = {}
    additions: dict[str, Added | None] = {}

    @classmethod
    def load(cls, file: Path, question: str) -> "Cache":
        with contextlib.suppress(OSError, ValueError):
            cache = msgspec.msgpack.decode(file.read_bytes(), type=cls)
            if cache.question == question:
                return cache
        return cls(question)

    def save(self, file: Path) -> None:
        with contextlib.suppress(OSError, ValueError):  # An audit needs no cache.
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(file, msgspec.msgpack.encode(self), durable=False)


class Reader:
    """Leaves in the cache only what is still there, so an example goes when its log does."""

    def __init__(self, logs: Logs, files: Iterable[str], cache: Cache) -> None:
        self._logs, self._cache = logs, cache
        self._stamps = {file: _stamp(file) for file in files}
        heads, self._known = cache.heads, cache.summaries
        cache.heads = {
            stamp: heads.get(stamp) or logs.head(file) for file, stamp in self._stamps.items()
        }
        cache.summaries = {}
        self.has_news = heads.keys() != cache.heads.keys()

    def sessions(self, belongs: Callable[[str], bool]) -> list[list[str]]:
        """Returns the logs of each session that began in a folder which `belongs`."""
        groups = _joined(sorted(self._stamps, key=self._age), lambda file: self._head(file).marks)
        return [
            files
            for files in groups
            if not (folder := self._head(files[0]).folder) or belongs(folder)
        ]

    def summaries(
        self, sessions: Sequence[list[str]], summarise: Callable[[PastSession], Summary]
    ) -> list[tuple[list[str], Summary]]:
        def summary_of(files: list[str]) -> tuple[list[str], Summary]:
            key = _digest(b"".join(self._stamps[file] for file in files))
            found = self._cache.summaries.get(key) or self._known.get(key)
            self._cache.summaries[key] = found or summarise(self._logs.read(files))
            return files, self._cache.summaries[key]

        # Only the whole of a log shows that it continues another one after a compaction.
        related = _joined([summary_of(files) for files in sessions], lambda one: one[1].marks)
        return [
            summary_of(sorted((file for files, _ in parts for file in files), key=self._age))
            for parts in related
        ]

    def _head(self, file: str) -> LogHead:
        return self._cache.heads[self._stamps[file]]

    def _age(self, file: str) -> tuple[str, str]:
        return self._head(file).written, file


def _joined(items: Sequence[T], marks_of: Callable[[T], Iterable[str]]) -> list[list[T]]:
    """Groups the items that share a mark, also by way of others. Their order is kept."""
    leaders, first_with = list(range(len(items))), dict[str, int]()

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    for number, item in enumerate(items):
        for mark in marks_of(item):
            leaders[leader(number)] = leader(first_with.setdefault(mark, number))
    groups: dict[int, list[T]] = {}
    for number, item in enumerate(items):
        groups.setdefault(leader(number), []).append(item)
    return list(groups.values())


def _stamp(file: str) -> bytes:
    with contextlib.suppress(OSError):
        status = os.stat(file)  # noqa: PTH116
        file += f" {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return _digest(os.fsencode(file))


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=12).digest()
