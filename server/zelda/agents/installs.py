"""Holds what an agent downloads for a set-up, so that a run downloads each thing once."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from zelda.concurrency import Once
from zelda.process import Executor


class Shelf:
    """Is one folder of downloads. Whoever fills it or copies it holds the `lock`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = asyncio.Lock()
        self._steps: dict[str, Once[None]] = defaultdict(Once)

    async def once(self, step: str, work: Callable[[], Awaitable[None]]) -> None:
        await self._steps[step].get(work)


class Installs:
    def __init__(self, folder: Path, env: Mapping[str, str], execute: Executor) -> None:
        """`env` is this machine's, so that git signs in as the user. It holds no model's key."""
        self.env = env
        self.execute = execute
        self._folder = folder
        self._shelves: dict[str, Shelf] = {}

    def shelf(self, source: str) -> Shelf:
        name = hashlib.sha256(source.encode()).hexdigest()[:12]
        return self._shelves.setdefault(name, Shelf(self._folder / name))
