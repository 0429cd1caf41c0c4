"""Writes an evaluation's own devcontainer.json, which shares nothing with any other container."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from zelda.sandbox.container.agent_volume import MOUNT_POINT, label_options, volume_name
from zelda.sandbox.container.source import ContainerSpec
from zelda.sandbox.detection import EngineName
from zelda.sandbox.devcontainer.cli import DevcontainerConfig, JsonObject
from zelda.sandbox.devcontainer.options import Mount, RunOption, read_mount, read_options

# Every other key is in the built image's metadata. If they were repeated, each lifecycle command
# would run twice.
_NOT_IN_THE_IMAGE = ("initializeCommand", "service", "runServices")
_CONFLICTING_FLAGS = {
    "--name",
    "--publish",
    "--publish-all",
    "--cidfile",
    "--rm",
    "--restart",
    "--pull",
}
_NETWORK_FLAGS = {"--network", "--network-alias", "--ip", "--ip6", "--mac-address", "--link"}
_REFUSED_ON_A_SHARED_NETWORK = {"--hostname", "-h", "--add-host", "--dns"}


@dataclass
class DevcontainerOverride:
    spec: ContainerSpec
    configuration: DevcontainerConfig
    opened: Path
    """This is the folder of the workspace that the devcontainer belongs to."""
    root: str = ""
    """This is where the workspace goes in the container."""
    volumes: set[str] = field(default_factory=set)
    """These are the named volumes that the container needs."""
    _folder: str = ""

    def place_workspace(self, mounts: Iterable[Mount]) -> None:
        """Puts the copy where the configuration would have mounted the original."""
        root = self.spec.workspace.root.resolve()
        self._folder = self.configuration.workspace_folder
        for mount in mounts:
            if self.is_workspace(mount) and Path(mount.source).resolve() in (root, root.parent):
                below = root.relative_to(Path(mount.source).resolve()).as_posix()
                self.root = posixpath.normpath(f"{mount.target}/{below}")
                break
        else:
            named = self.opened == root and self._folder != "/"
            self.root = self._folder if named else f"/workspaces/{root.name}"
        if not f"{self._folder}/".startswith(f"{self.root}/"):
            below = self.opened.relative_to(root).as_posix()
            self._folder = posixpath.normpath(f"{self.root}/{below}")

    def is_workspace(self, mount: Mount) -> bool:
        root = self.spec.workspace.root.resolve()
        places = (root, root.parent, self.opened)
        return mount.type == "bind" and Path(mount.source).resolve() in places

    def own_volume(self, name: str) -> str:
        safe = "".join(c for c in name if c.isascii() and (c.isalnum() or c in "_.-"))
        self.volumes.add(own := f"{self.spec.name}-{safe}")
        return own

    def for_container(
        self, image: str, inherited: Sequence[Mount], engine: EngineName
    ) -> JsonObject:
        mode, mounted = self.spec.network.mode, self.configuration.workspace_mount
        options = list(read_options(self.configuration.own.get("runArgs", [])))
        self.place_workspace([read_mount(mounted)] if mounted else [])
        dropped = _CONFLICTING_FLAGS | (_NETWORK_FLAGS if mode else set())
        dropped |= _REFUSED_ON_A_SHARED_NETWORK if mode and mode != "host" else set()
        # The CLI asks Podman for keep-id, which serves bind mounts and fails unless rootless.
        words = ["--userns=host", "--http-proxy=false"] if engine == "podman" else []
        for option in options:
            if (mount := option.mount) and mount.is_named_volume:
                words += RunOption("--mount", str(self._own(mount))).words()
            elif option.flag not in dropped and option != RunOption("--userns", "keep-id"):
                words += option.words()
        volume = volume_name(self.spec.program)
        words += ["--name", self.spec.name, "--volume", f"{volume}:{MOUNT_POINT}:ro"]
        words += label_options(self.spec.labels)
        words += ["--network", mode] if mode else []
        return self._common(inherited) | {"image": image, "runArgs": words, "workspaceMount": ""}

    def for_compose(self, file: Path, inherited: Sequence[Mount]) -> JsonObject:
        return self._common(inherited) | {"dockerComposeFile": str(file)}

    def _common(self, inherited: Sequence[Mount]) -> JsonObject:
        own = self.configuration.own
        # The last mount of a target wins, so these replace those in the image's metadata.
        mounts = {m.target: m for m in [*inherited, *map(read_mount, own.get("mounts", []))]}
        return {key: own[key] for key in _NOT_IN_THE_IMAGE if key in own} | {
            "mounts": [str(self._own(mount)) for mount in mounts.values()],
            "workspaceFolder": self._folder,
            "updateRemoteUserUID": False,
        }

    def _own(self, mount: Mount) -> Mount:
        if not mount.is_named_volume:
            return mount
        options = tuple(option for option in mount.options if not option.startswith("external"))
        return replace(mount, source=self.own_volume(mount.source), options=options)
