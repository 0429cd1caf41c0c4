"""Timing, and the rows that every benchmark prints."""

import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    what: str
    ours: float
    peer: float | None = None
    target: float | None = None
    """The highest ratio to the peer, or without a peer the highest figure."""

    def __str__(self):
        held = self.ours / self.peer if self.peer else self.ours
        verdict = (
            "" if self.target is None else f"{self.target:g}" + " MISSED" * (held > self.target)
        )
        beside = f"{_figure(self.peer)} | {held:.2f}" if self.peer else " | "
        return f"| {self.what} | {_figure(self.ours)} | {beside} | {verdict} |"


def _figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def milliseconds(action):
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def medians(rounds, *sides):
    """Each side's median, taking turns so that a busy moment hits all of them alike."""
    samples = [[side() for side in sides] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]
