"""Containers from the project's devcontainer, as an evaluation's own workspace describes it."""

import asyncio
import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from zelda.config.jsonc import read_jsonc
from zelda.errors import Code, ZeldaError
from zelda.once import Once
from zelda.process import Command, Completed
from zelda.sandbox import compose
from zelda.sandbox.claude_volume import label_options
from zelda.sandbox.devcontainer_cli import (
    Configuration,
    DevcontainerCli,
    Document,
    cli_environment,
    find_cli,
    missing_cli,
)
from zelda.sandbox.devcontainer_file import find_definition
from zelda.sandbox.devcontainer_options import Mount, read_mount
from zelda.sandbox.devcontainer_override import Override
from zelda.sandbox.engine import GRACE_SECONDS, Engine
from zelda.sandbox.source import SANDBOX_LABEL, Container, Order, Output


@dataclass(frozen=True)
class _Built:
    image: str
    mounts: list[Mount]
    """All that its metadata asks for: the base image's, the features' and the file's."""


class DevcontainerSource:
    changes_workspace = True

    def __init__(self, engine: Engine, setting: bool | str, listed: Mapping[str, str]) -> None:
        """`setting` is `execution.devcontainer`, and `listed` the variables of `execution.env`."""
        self._engine = engine
        self._setting = setting
        self._env = cli_environment(engine.env, listed)
        self._built = Once[_Built]()
        self._image_marks: list[str] = []
        self._started: dict[str, DevcontainerCli] = {}

    async def create(self, order: Order) -> Container:
        cli = self._cli(order)
        configuration = await cli.read_configuration()
        model = await compose_model_of(cli, configuration)
        built = await self._built.get(lambda: self._build(cli, configuration, model, order))
        override = Override(order, configuration, cli.folder)
        cli = cli.with_file(await self._write(override, model, built))
        cli = self._started[order.name] = cli.in_compose_project(order.name)
        output = Output(order.progress, "Starting the devcontainer")
        starting = asyncio.create_task(cli.up(_own_folder(order), output.add))
        try:
            started = await asyncio.shield(starting)
        finally:  # The engine goes on without its client, and would finish after our rollback.
            await asyncio.wait([starting], timeout=GRACE_SECONDS)
            starting.cancel()
            await asyncio.gather(starting, return_exceptions=True)
        return Container(started.container, override.root, started.user)

    async def furnish(self, container: Container, order: Order) -> Mapping[str, str]:
        cli = self._started[order.name]
        output = Output(order.progress, "Setting up the devcontainer")
        await cli.run_user_commands(container.id, output.add)
        return await cli.remote_environment(container.id)

    async def remove(self, order: Order) -> None:
        self._started.pop(order.name, None)
        with contextlib.suppress(ZeldaError):
            # Podman keeps a container while another one uses its network, hence a second round.
            for _ in range(2):
                made = await self._engine.labelled(SANDBOX_LABEL, order.name)
                if all([await self._engine.remove(resource) for resource in made]):
                    break

    async def close(self) -> None:
        """Only the run's tags go. The layers stay, and make the next build quick."""
        if not self._image_marks:
            return
        listing = await self._ask("image", "ls", "--format", "{{.Repository}}:{{.Tag}}")
        if ours := [t for t in listing.text.split() if any(m in t for m in self._image_marks)]:
            await self._ask("image", "rm", "--no-prune", *ours)

    def _cli(self, order: Order) -> DevcontainerCli:
        if not (program := find_cli()):
            raise missing_cli()
        found = find_definition(self._setting, order.workspace.cwd, order.workspace.root)
        engine = self._engine
        return DevcontainerCli(
            program, engine.name, engine.execute, self._env, found.folder, found.file, order.labels
        )

    async def _build(
        self, cli: DevcontainerCli, configuration: Configuration, model: Document, order: Order
    ) -> _Built:
        image = f"{order.name}-image"
        # The CLI adds a tag of its own, named after the folder's hash.
        self._image_marks += [image, hashlib.sha256(os.fsencode(cli.folder)).hexdigest()]
        output = Output(order.progress, "Building the devcontainer, once")
        written = cli.file.read_bytes()
        try:
            if model:  # `build` takes no override, and finds local features beside the file.
                file = _store(order, "build.json", compose.for_building(model, image))
                cli.file.write_text(_with_compose_file(written, file), "utf-8")
            await cli.in_compose_project(image).build(image, output.add)
        finally:
            cli.file.write_bytes(written)
        bare = {"image": image, "workspaceFolder": configuration.workspace_folder}
        cli = cli.with_file(_store(order, "devcontainer.json", bare))
        metadata = (await cli.read_configuration(merged=True)).merged
        return _Built(image, [read_mount(mount) for mount in metadata.get("mounts") or []])

    async def _write(self, override: Override, model: Document, built: _Built) -> Path:
        order = override.order
        if model:
            model = compose.for_evaluation(model, built.image, override)
            document = override.for_compose(_own_folder(order) / "compose.json", built.mounts)
            compose.declare_volumes(model, override)
            _store(order, "compose.json", model)
            if order.network.mode and len(model["services"]) > 1:
                order.progress("On this machine's network, the agent cannot reach other services")
        else:
            document = override.for_container(built.image, built.mounts, self._engine.name)
            for volume in override.volumes:
                done = await self._ask("volume", "create", *label_options(order.labels), volume)
                if not done.ok:
                    action = "create a volume"
                    raise self._engine.failure(Code.CONTAINER_START_FAILED, action, done.stderr)
        return _store(order, "devcontainer.json", document)

    async def _ask(self, *arguments: str) -> Completed:
        engine = self._engine
        return await engine.execute(Command([engine.name, *arguments], env=engine.env, timeout=120))


async def compose_model_of(cli: DevcontainerCli, configuration: Configuration) -> Document:
    """Empty for a devcontainer of one container."""
    own = configuration.own
    if not configuration.compose_files:
        if own.keys() & {"image", "build", "dockerFile"}:
            return {}
        problem = "names no image, Dockerfile or Compose file"
    else:
        model = await cli.compose_model(configuration.compose_files)
        if own.get("service") in model.get("services", {}):
            return model
        problem = f"names the service {own.get('service')}, which its Compose files lack"
    raise ZeldaError(
        Code.DEVCONTAINER_INVALID,
        f"{cli.file.name} {problem}",
        "Correct it (https://containers.dev/implementors/json_reference), or set execution.image.",
    )


def _with_compose_file(written: bytes, file: Path) -> str:
    """From the text, not from the CLI's reading: variables must stay unreplaced in the image."""
    document = read_jsonc(written.decode("utf-8-sig")).value
    return json.dumps(document | {"dockerComposeFile": str(file)})


def _own_folder(order: Order) -> Path:
    return order.workspace.folder / "devcontainer"


def _store(order: Order, name: str, document: Document) -> Path:
    _own_folder(order).mkdir(mode=0o700, exist_ok=True)  # It may hold values of execution.env.
    (file := _own_folder(order) / name).write_text(json.dumps(document, indent=2), "utf-8")
    return file
