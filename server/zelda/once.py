"""Work that a run's evaluations share."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from zelda.errors import ZeldaError

T = TypeVar("T")


class Once(Generic[T]):
    """The first to ask does the work, and the others get its result or its error."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._outcome: tuple[T] | ZeldaError | None = None

    async def get(self, work: Callable[[], Awaitable[T]]) -> T:
        async with self._lock:
            if self._outcome is None:
                try:
                    self._outcome = (await work(),)
                except ZeldaError as error:
                    self._outcome = error
        if isinstance(self._outcome, ZeldaError):
            raise self._outcome
        return self._outcome[0]
