"""Sends the snapshot to each worker once, when that worker first takes an evaluation."""

import asyncio
from pathlib import Path

from distributed import Client

from zelda.worker.cluster import task
from zelda.worker.cluster.messages import RunDescription

# Together they bound what the client and the scheduler hold, however large the snapshot is.
_CHUNK_BYTES = 4 << 20
_AT_A_TIME = 4


class Delivery:
    def __init__(self, client: Client, token: str, pack: Path, description: RunDescription) -> None:
        self._client = client
        self._token = token
        self._pack = pack
        self._description = description.model_dump_json()
        self._lanes = asyncio.Semaphore(_AT_A_TIME)
        self._workers: set[str] = set()
        self._sent: dict[str, asyncio.Task[None]] = {}

    def to(self, remote_run_id: str, worker: str) -> asyncio.Task[None]:
        self._workers.add(worker)
        earlier = self._sent.get(remote_run_id)
        if earlier is None or (earlier.done() and earlier.exception()):
            self._sent[remote_run_id] = asyncio.create_task(self._send(worker))
        return self._sent[remote_run_id]

    async def _send(self, worker: str) -> None:
        async with self._lanes:
            with self._pack.open("rb") as pack:
                while chunk := pack.read(_CHUNK_BYTES):
                    offset = pack.tell() - len(chunk)
                    await self._client.run(
                        task.receive, self._token, offset, chunk, workers=[worker]
                    )
        await self._client.run(
            task.open_remote_run, self._token, self._description, workers=[worker]
        )

    async def take_back(self) -> None:
        """Has every worker remove what it got."""
        for sending in self._sent.values():
            sending.cancel()
        if workers := list(self._workers & (await self._client.nthreads()).keys()):
            await self._client.run(
                task.close_remote_run, self._token, workers=workers, on_error="ignore"
            )
