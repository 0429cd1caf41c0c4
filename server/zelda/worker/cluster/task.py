"""The function that Dask is given for each evaluation.

A worker of any version must be able to call it and refuse, so its name and arguments never change.
The scheduler imports it too, and so it imports nothing more until it runs.
"""

import asyncio
import importlib
import pickle

import zelda


async def evaluate_there(version: str, order: bytes) -> None:
    from distributed import get_worker

    from zelda.runs.cluster import other_version

    worker = get_worker()
    if version != zelda.__version__:
        raise other_version(f"The worker {worker.name}", zelda.__version__, version)
    # The agent SDK takes a second to import, and Dask's heartbeat runs on this loop.
    attempt = await asyncio.to_thread(importlib.import_module, "zelda.worker.cluster.attempt")
    await attempt.carry_out(pickle.loads(order), worker)
