"""Keeps the agent's own time apart from retries, stalled streams and a sleeping machine."""

from collections.abc import Callable
from typing import Literal

TICK_SECONDS = 0.2
_SLEEP_SECONDS = 5  # A gap this long between two ticks means that this process was not running.
_SHORTEST_STALL, _LONGEST_SILENCE = 5, 60
_SHARE_MADE_UP = 0.1

Overrun = Literal["busy", "stalled", "slept"]


class Stopwatch:
    """Times one session. Ask for its `overrun` at every tick, with a clock that counts sleep."""

    def __init__(self, limit: float, clock: Callable[[], float]) -> None:
        self._limit = limit
        self._clock = clock
        self._patience = min(max(limit / 2, _SHORTEST_STALL), _LONGEST_SILENCE)
        self._read_at = clock()
        self._own = self._slept = self._stalled = 0.0
        self._silence = self._retry_wait = 0.0
        self._attempt = self._attempt_stalled = 0.0
        self._heard_late = False

    @property
    def seconds(self) -> float:
        """Returns the agent's time. It includes silences before a reply, which may be thought."""
        return min(max(self._own + self._stalled, 0), self._limit)

    def heard(self, *, was_awaited: bool, partial: bool) -> None:
        """Notes a message. A `partial` one is a piece of a reply, which may yet be retried."""
        self._advance()
        if was_awaited and self._silence >= self._patience:
            self._own -= self._silence
            self._attempt -= self._silence
            self._stalled += self._silence
            self._attempt_stalled += self._silence
        self._silence = 0
        if not partial:
            self._attempt = self._attempt_stalled = 0
        self._heard_late = self._is_up()

    def retrying(self, wait: float) -> None:
        """Takes back the failed attempt, and leaves out the wait for the next."""
        self._advance()
        self._own -= self._attempt
        self._stalled -= self._attempt_stalled
        self._attempt = self._attempt_stalled = self._silence = 0
        self._retry_wait = wait
        self._heard_late = False

    def overrun(self, *, awaiting_model: bool) -> Overrun | None:
        """Says why the time is up, or returns None while the session may go on."""
        self._advance()
        if not self._is_up():
            return None
        if self._lost_too_much():
            return "slept" if self._slept > self._stalled else "stalled"
        if self._heard_late or not awaiting_model:
            return "busy"
        # Only the model's next word, or the lack of it, tells a slow reply from a dead stream.
        return "stalled" if self._silence >= self._patience else None

    def _lost_too_much(self) -> bool:
        return self._slept + self._stalled > self._limit * _SHARE_MADE_UP

    def _is_up(self) -> bool:
        if self._lost_too_much():
            return self._own + self._slept + self._stalled >= self._limit
        return self._own >= self._limit

    def _advance(self) -> None:
        now = self._clock()
        passed, self._read_at = max(now - self._read_at, 0), now
        waited = min(passed, self._retry_wait)
        self._retry_wait -= waited
        if passed >= _SLEEP_SECONDS:
            self._slept += passed - waited
            return
        self._own += passed - waited
        self._attempt += passed - waited
        self._silence += passed - waited
