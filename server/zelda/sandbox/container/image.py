"""Makes containers from a plain image: `execution.image`, or the one that agentbox builds."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from zelda.concurrency import Once
from zelda.errors import Code, ZeldaError
from zelda.sandbox.container import agentbox, package_cache
from zelda.sandbox.container.agent_volume import MOUNT_POINT, WAIT, label_options, volume_name
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.container.source import Container, ContainerSpec, Progress, ProgressOutput


class ImageSource:
    changes_workspace = False

    def __init__(self, engine: Engine, image: str | Path) -> None:
        """`image` is a name, or the path of the agentbox that builds one."""
        self._engine = engine
        self._agentbox = image if isinstance(image, Path) else None
        self._image = agentbox.IMAGE if isinstance(image, Path) else image
        self._id = Once[str]()
        self._shell = Once[Mapping[str, str]]()

    async def create(self, spec: ContainerSpec) -> Container:
        image = await self._id.get(lambda: self._provide(spec.progress))
        options = ["--name", spec.name, *label_options(spec.labels), "--init"]
        options += [
            "--volume",
            f"{volume_name(spec.program)}:{MOUNT_POINT}:ro",
            "--entrypoint",
            "sh",
        ]
        if spec.package_cache:
            options += ["--volume", f"{spec.package_cache}:{package_cache.MOUNT_POINT}"]
        options += ["--network", spec.network.mode] if spec.network.mode else []
        # Podman would hand the host's proxy variables, passwords included, to every container.
        if self._engine.name == "podman":
            options.append("--http-proxy=false")
        spec.progress("Starting the container")
        starting = asyncio.create_task(self._engine.run(options, image, WAIT))
        try:
            id = await asyncio.shield(starting)
        finally:  # The engine goes on without its client, and would finish after our rollback.
            await asyncio.wait([starting])
        return Container(id, f"/workspace/{spec.workspace.root.name}")

    async def finish_setup(self, container: Container, spec: ContainerSpec) -> Mapping[str, str]:
        if spec.package_cache:
            await self._engine.exec(
                container.id, ["chmod", "1777", package_cache.MOUNT_POINT], user="0"
            )
        if not self._agentbox:
            return {}  # A login shell would replace the PATH that the image sets.
        return await self._shell.get(lambda: agentbox.shell_environment(self._engine, container))

    async def remove(self, spec: ContainerSpec) -> None:
        await self._engine.remove_container(spec.name)

    async def close(self) -> None:
        """Does nothing, because the image is kept for the next run."""

    async def _provide(self, progress: Progress) -> str:
        if found := await self._engine.image_id(self._image):
            return found
        if self._agentbox:
            output = ProgressOutput(
                progress, "Building agentbox's image, which takes minutes the first time"
            )
            await agentbox.build_image(self._agentbox, self._engine, output.add)
            failure, remedy = (
                "agentbox did not build its image",
                "Run `agentbox --rebuild` to see why.",
            )
        else:
            output = ProgressOutput(progress, f"Pulling {self._image}")
            await self._engine.pull(self._image, output.add)
            failure = f"{self._engine.name} could not pull {self._image}"
            remedy = f"Check execution.image, your network, and `{self._engine.name} login`."
        if found := await self._engine.image_id(self._image):
            return found
        raise ZeldaError(Code.CONTAINER_START_FAILED, f"{failure}\n{output.last_lines()}", remedy)
