"""Serve on standard input and output, without a switch of threads for each line that is read."""

import asyncio
import contextlib
import os
import sys
import threading

from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer

_CHUNK_BYTES = 2**16


class _Input:
    """Reads ahead in a thread. pygls's own reader asks its thread three times for each message."""

    def __init__(self) -> None:
        self._stream = asyncio.StreamReader()
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._feed, args=[loop], daemon=True).start()

    def _feed(self, loop: asyncio.AbstractEventLoop) -> None:
        # The loop may have closed, or the client may be gone.
        with contextlib.suppress(RuntimeError):
            with contextlib.suppress(OSError):
                while chunk := os.read(sys.stdin.fileno(), _CHUNK_BYTES):
                    loop.call_soon_threadsafe(self._stream.feed_data, chunk)
            loop.call_soon_threadsafe(self._stream.feed_eof)

    async def readline(self) -> bytes:
        await asyncio.sleep(0)  # The last message's handler starts before the next is read.
        return await self._stream.readline()

    async def readexactly(self, n: int) -> bytes:
        try:
            return await self._stream.readexactly(n)
        except asyncio.IncompleteReadError:
            return b""


def serve(server: LanguageServer) -> None:
    async def answer() -> None:
        report = server.report_server_error
        await run_async(threading.Event(), _Input(), server.protocol, error_handler=report)

    server.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    try:
        with contextlib.suppress(BrokenPipeError, KeyboardInterrupt, SystemExit):
            asyncio.run(answer())
    finally:
        server.shutdown()  # type: ignore[no-untyped-call]
