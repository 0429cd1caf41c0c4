"""Runs work that leaves sandboxes to remove, however the command is stopped."""

import asyncio
import contextlib
import signal
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


def run_until_stopped(work: Callable[[], Awaitable[T]]) -> T:
    """Every way to be stopped is a cancel, which ends as `KeyboardInterrupt` after the clean-up."""

    async def stoppable() -> T:
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task
        with contextlib.suppress(NotImplementedError):  # Windows has only asyncio's own Ctrl-C.
            for name in ("SIGINT", "SIGTERM", "SIGHUP"):
                if signal.getsignal(number := getattr(signal, name)) is not signal.SIG_IGN:
                    loop.add_signal_handler(number, task.cancel)
        return await work()

    try:
        return asyncio.run(stoppable())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
