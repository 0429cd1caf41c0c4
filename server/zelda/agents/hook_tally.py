"""Counts the hooks that failed in a session, for its transcript."""

from collections import Counter

from zelda.records.transcript import HookFailure

_LONGEST_CAUSE = 300
_MOST_FAILURES = 20


class HookTally:
    def __init__(self) -> None:
        self._failures: Counter[tuple[str, str]] = Counter()

    def add(self, hook: str, cause: str) -> None:
        """Blank the secrets in `cause` first, because it is cut here, perhaps within a key."""
        self._failures[hook, cause[:_LONGEST_CAUSE]] += 1

    def most_frequent(self) -> list[HookFailure]:
        return [
            HookFailure(hook=hook, cause=cause, times=times)
            for (hook, cause), times in self._failures.most_common(_MOST_FAILURES)
        ]
