"""Gives each run a volume for the package managers' downloads, so only the first trial waits."""

from collections.abc import Mapping

from zelda.concurrency import Once
from zelda.sandbox.container.agent_volume import label_options
from zelda.sandbox.container.engine import Engine, LabelledResource

MOUNT_POINT = "/var/cache/zelda"
VARIABLES = {
    name: f"{MOUNT_POINT}/{folder}"
    for name, folder in {
        "npm_config_cache": "npm",
        "npm_config_store_dir": "pnpm",
        "YARN_CACHE_FOLDER": "yarn",
        "PIP_CACHE_DIR": "pip",
        "UV_CACHE_DIR": "uv",
        "POETRY_CACHE_DIR": "poetry",
    }.items()
}


class PackageCache:
    def __init__(self, name: str, labels: Mapping[str, str]) -> None:
        self._name = name
        self._labels = labels
        self._made = Once[None]()
        self._engine: Engine | None = None

    async def volume(self, engine: Engine) -> str:
        self._engine = engine
        await self._made.get(lambda: engine.ensure_volume(self._name, label_options(self._labels)))
        return self._name

    async def close(self) -> None:
        if self._engine:
            await self._engine.remove(LabelledResource("volume", self._name, self._labels))
