"""Containers from a plain image: `execution.image`, or the one that agentbox builds."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from zelda.errors import Code, ZeldaError
from zelda.once import Once
from zelda.sandbox import agentbox, package_cache
from zelda.sandbox.claude_volume import MOUNT_POINT, WAIT, label_options, volume_name
from zelda.sandbox.engine import Engine
from zelda.sandbox.source import Container, Order, Output, Progress


class ImageSource:
    changes_workspace = False

    def __init__(self, engine: Engine, image: str | Path) -> None:
        """`image` is a name, or the path of the agentbox that builds one."""
        self._engine = engine
        self._agentbox = image if isinstance(image, Path) else None
        self._image = agentbox.IMAGE if isinstance(image, Path) else image
        self._id = Once[str]()
        self._shell = Once[Mapping[str, str]]()

    async def create(self, order: Order) -> Container:
        image = await self._id.get(lambda: self._provide(order.progress))
        options = ["--name", order.name, *label_options(order.labels), "--init"]
        options += ["--volume", f"{volume_name()}:{MOUNT_POINT}:ro", "--entrypoint", "sh"]
        if order.package_cache:
            options += ["--volume", f"{order.package_cache}:{package_cache.MOUNT_POINT}"]
        options += ["--network", order.network.mode] if order.network.mode else []
        # Podman would hand the host's proxy variables, passwords included, to every container.
        options += ["--http-proxy=false"] * (self._engine.name == "podman")
        order.progress("Starting the container")
        starting = asyncio.create_task(self._engine.run(options, image, WAIT))
        try:
            id = await asyncio.shield(starting)
        finally:  # The engine goes on without its client, and would finish after our rollback.
            await asyncio.wait([starting])
        return Container(id, f"/workspace/{order.workspace.root.name}")

    async def furnish(self, container: Container, order: Order) -> Mapping[str, str]:
        if order.package_cache:
            await self._engine.exec(
                container.id, ["chmod", "1777", package_cache.MOUNT_POINT], user="0"
            )
        if not self._agentbox:
            return {}  # A login shell would replace the PATH that the image sets.
        return await self._shell.get(lambda: agentbox.shell_environment(self._engine, container))

    async def remove(self, order: Order) -> None:
        await self._engine.remove_container(order.name)

    async def close(self) -> None:
        """The image stays, for the next run."""

    async def _provide(self, progress: Progress) -> str:
        if found := await self._engine.image_id(self._image):
            return found
        if self._agentbox:
            output = Output(
                progress, "Building agentbox's image, which takes minutes the first time"
            )
            await agentbox.build_image(self._agentbox, self._engine, output.add)
            failure, remedy = (
                "agentbox did not build its image",
                "Run `agentbox --rebuild` to see why.",
            )
        else:
            output = Output(progress, f"Pulling {self._image}")
            await self._engine.pull(self._image, output.add)
            failure = f"{self._engine.name} could not pull {self._image}"
            remedy = f"Check execution.image, your network, and `{self._engine.name} login`."
        if found := await self._engine.image_id(self._image):
            return found
        raise ZeldaError(Code.CONTAINER_START_FAILED, f"{failure}\n{output.last_lines()}", remedy)
