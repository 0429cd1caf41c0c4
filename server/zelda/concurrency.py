"""Lets a run's evaluations share work, and lets clean-up finish despite a cancel."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Generic, ParamSpec, TypeVar

from zelda.errors import ZeldaError

P = ParamSpec("P")
T = TypeVar("T")


class Once(Generic[T]):
    """Does a piece of work once.

    The first caller does it, and the others get its result or its error.
    """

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


async def wait_despite_cancel(task: asyncio.Task[object]) -> bool:
    """Waits for a task even if the caller is cancelled, and returns whether that happened."""
    cancelled = False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            cancelled = True
    return cancelled


@contextlib.asynccontextmanager
async def uncancellable_cleanup() -> AsyncIterator[contextlib.AsyncExitStack]:
    """Provides an exit stack that passes a cancel on only after all of its callbacks have run."""
    stack = contextlib.AsyncExitStack()
    try:
        yield stack
    finally:
        cancelled = await wait_despite_cancel(closing := asyncio.create_task(stack.aclose()))
        closing.result()
        if cancelled:
            raise asyncio.CancelledError


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Passes a cancel on only once the thread has ended, so that it writes after no clean-up."""
    task = asyncio.create_task(asyncio.to_thread(work, *args, **kwargs))
    if await wait_despite_cancel(task):
        task.exception()
        raise asyncio.CancelledError
    return task.result()
