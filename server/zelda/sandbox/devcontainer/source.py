"""Makes containers from the devcontainer that an evaluation's own workspace describes."""

import asyncio
import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from zelda.concurrency import Once
from zelda.errors import Code, ZeldaError
from zelda.sandbox.container.agent_volume import label_options
from zelda.sandbox.container.engine import GRACE_SECONDS, Engine
from zelda.sandbox.container.source import SANDBOX_LABEL, Container, ContainerSpec, ProgressOutput
from zelda.sandbox.devcontainer import compose
from zelda.sandbox.devcontainer.cli import (
    DevcontainerCli,
    DevcontainerConfig,
    JsonObject,
    cli_environment,
    find_cli,
    missing_cli,
)
from zelda.sandbox.devcontainer.definition import find_definition
from zelda.sandbox.devcontainer.options import Mount, read_mount
from zelda.sandbox.devcontainer.override import DevcontainerOverride
from zelda.yamldoc.jsonc import read_jsonc


@dataclass(frozen=True)
class _BuiltImage:
    image: str
    mounts: list[Mount]
    """These are all the mounts in its metadata, from the base image, the features and the file."""


class DevcontainerSource:
    changes_workspace = True

    def __init__(self, engine: Engine, setting: bool | str, listed: Mapping[str, str]) -> None:
        """`setting` is `execution.devcontainer`, and `listed` the variables of `execution.env`."""
        self._engine = engine
        self._setting = setting
        self._env = cli_environment(engine.env, listed)
        self._built = Once[_BuiltImage]()
        self._image_name_parts: list[str] = []
        self._started: dict[str, DevcontainerCli] = {}

    async def create(self, spec: ContainerSpec) -> Container:
        cli = self._cli(spec)
        configuration = await cli.read_configuration()
        model = await compose_model_of(cli, configuration)
        built = await self._built.get(lambda: self._build(cli, configuration, model, spec))
        override = DevcontainerOverride(spec, configuration, cli.folder)
        cli = cli.with_file(await self._write(override, model, built))
        cli = self._started[spec.name] = cli.in_compose_project(spec.name)
        output = ProgressOutput(spec.progress, "Starting the devcontainer")
        starting = asyncio.create_task(cli.up(_own_folder(spec), output.add))
        try:
            started = await asyncio.shield(starting)
        finally:  # The engine goes on without its client, and would finish after our rollback.
            await asyncio.wait([starting], timeout=GRACE_SECONDS)
            starting.cancel()
            await asyncio.gather(starting, return_exceptions=True)
        return Container(started.container, override.root, started.user)

    async def finish_setup(self, container: Container, spec: ContainerSpec) -> Mapping[str, str]:
        cli = self._started[spec.name]
        output = ProgressOutput(spec.progress, "Setting up the devcontainer")
        await cli.run_user_commands(container.id, output.add)
        return await cli.remote_environment(container.id)

    async def remove(self, spec: ContainerSpec) -> None:
        self._started.pop(spec.name, None)
        with contextlib.suppress(ZeldaError):
            # Podman keeps a container while another one uses its network, hence a second round.
            for _ in range(2):
                made = await self._engine.labelled(SANDBOX_LABEL, spec.name)
                if all([await self._engine.remove(resource) for resource in made]):
                    break

    async def close(self) -> None:
        """Removes only the run's image tags. The layers stay, and make the next build quick."""
        if not self._image_name_parts:
            return
        listing = await self._engine.attempt("image", "ls", "--format", "{{.Repository}}:{{.Tag}}")
        if ours := [t for t in listing.text.split() if any(m in t for m in self._image_name_parts)]:
            await self._engine.attempt("image", "rm", "--no-prune", *ours)

    def _cli(self, spec: ContainerSpec) -> DevcontainerCli:
        if not (program := find_cli()):
            raise missing_cli()
        found = find_definition(self._setting, spec.workspace.cwd, spec.workspace.root)
        engine = self._engine
        return DevcontainerCli(
            program, engine.name, engine.execute, self._env, found.folder, found.file, spec.labels
        )

    async def _build(
        self,
        cli: DevcontainerCli,
        configuration: DevcontainerConfig,
        model: JsonObject,
        spec: ContainerSpec,
    ) -> _BuiltImage:
        image = f"{spec.name}-image"
        # The CLI adds a tag of its own, named after the folder's hash.
        self._image_name_parts += [image, hashlib.sha256(os.fsencode(cli.folder)).hexdigest()]
        output = ProgressOutput(spec.progress, "Building the devcontainer, once")
        written = cli.file.read_bytes()
        try:
            if model:  # `build` takes no override, and finds local features beside the file.
                file = _write_json(spec, "build.json", compose.for_building(model, image))
                cli.file.write_text(_with_compose_file(written, file), "utf-8")
            await cli.in_compose_project(image).build(image, output.add)
        finally:
            cli.file.write_bytes(written)
        bare = {"image": image, "workspaceFolder": configuration.workspace_folder}
        cli = cli.with_file(_write_json(spec, "devcontainer.json", bare))
        metadata = (await cli.read_configuration(merged=True)).merged
        return _BuiltImage(image, [read_mount(mount) for mount in metadata.get("mounts") or []])

    async def _write(
        self, override: DevcontainerOverride, model: JsonObject, built: _BuiltImage
    ) -> Path:
        spec = override.spec
        if model:
            model = compose.for_evaluation(model, built.image, override)
            document = override.for_compose(_own_folder(spec) / "compose.json", built.mounts)
            compose.declare_volumes(model, override)
            _write_json(spec, "compose.json", model)
            if spec.network.mode and len(model["services"]) > 1:
                spec.progress("On this machine's network, the agent cannot reach other services")
        else:
            document = override.for_container(built.image, built.mounts, self._engine.name)
            for volume in override.volumes:
                done = await self._engine.attempt(
                    "volume", "create", *label_options(spec.labels), volume
                )
                if not done.ok:
                    action = "create a volume"
                    raise self._engine.failure(Code.CONTAINER_START_FAILED, action, done.stderr)
        return _write_json(spec, "devcontainer.json", document)


async def compose_model_of(cli: DevcontainerCli, configuration: DevcontainerConfig) -> JsonObject:
    """Returns the merged Compose files, or an empty mapping if there is only one container."""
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
    """Points a devcontainer.json at another Compose file.

    It starts from the text and not from the CLI's reading, because variables must stay unreplaced
    in the image.
    """
    document = read_jsonc(written.decode("utf-8-sig")).value
    return json.dumps(document | {"dockerComposeFile": str(file)})


def _own_folder(spec: ContainerSpec) -> Path:
    return spec.workspace.folder / "devcontainer"


def _write_json(spec: ContainerSpec, name: str, document: JsonObject) -> Path:
    _own_folder(spec).mkdir(mode=0o700, exist_ok=True)  # It may hold values of execution.env.
    (file := _own_folder(spec) / name).write_text(json.dumps(document, indent=2), "utf-8")
    return file
