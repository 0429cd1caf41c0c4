"""Clean-up that a cancel cannot cut short, so that no process or container is left behind."""

import asyncio
import contextlib
from collections.abc import AsyncIterator


async def to_the_end(task: asyncio.Task[None]) -> bool:
    """Wait for a task, whatever comes. True if a cancel came."""
    cancelled = False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            cancelled = True
    return cancelled


@contextlib.asynccontextmanager
async def sure_cleanup() -> AsyncIterator[contextlib.AsyncExitStack]:
    """An exit stack that passes a cancel on only when it has run to its end."""
    stack = contextlib.AsyncExitStack()
    try:
        yield stack
    finally:
        cancelled = await to_the_end(closing := asyncio.create_task(stack.aclose()))
        closing.result()
        if cancelled:
            raise asyncio.CancelledError
