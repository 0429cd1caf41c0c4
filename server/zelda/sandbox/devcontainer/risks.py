"""Describes how a devcontainer lets the agent out, for the person who must agree to it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from zelda.sandbox.devcontainer.cli import DevcontainerConfig, JsonObject
from zelda.sandbox.devcontainer.options import Mount, RunOption, read_mount, read_options

_NAMESPACES = {
    "--network": "network",
    "--pid": "processes",
    "--ipc": "shared memory",
    "--uts": "host name",
    "--cgroupns": "control groups",
}
_COMPOSE_OPTIONS = {
    "network_mode": "--network",
    "pid": "--pid",
    "ipc": "--ipc",
    "uts": "--uts",
    "cgroup": "--cgroupns",
    "cap_add": "--cap-add",
    "security_opt": "--security-opt",
    "devices": "--device",
}


def risks(configuration: DevcontainerConfig, compose: JsonObject, repository: Path) -> list[str]:
    """Lists the ways in which a devcontainer reaches outside its container.

    A mount of the repository's own files is no risk, because an evaluation has a copy of its own.
    """
    own, merged = configuration.own, configuration.merged
    options = list(read_options(own.get("runArgs", [])))
    if merged.get("privileged"):
        options.append(RunOption("--privileged"))
    options += [RunOption("--cap-add", name) for name in merged.get("capAdd") or []]
    options += [RunOption("--security-opt", name) for name in merged.get("securityOpt") or []]
    options += [
        RunOption("--mount", str(read_mount(mount))) for mount in merged.get("mounts") or []
    ]
    found = [risk for option in options for risk in _risks_of_option(option, repository)]
    if command := own.get("initializeCommand"):
        text = command if isinstance(command, str) else json.dumps(command)
        found.append(f"runs its initializeCommand on this machine, outside the container: {text}")
    for name, service in compose.get("services", {}).items():
        found += [
            f"{risk} (service {name})"
            for option in _as_options(service, compose, repository)
            for risk in _risks_of_option(option, repository)
        ]
    return list(dict.fromkeys(found))


def _as_options(service: JsonObject, compose: JsonObject, repository: Path) -> Iterator[RunOption]:
    if service.get("privileged"):
        yield RunOption("--privileged")
    if service.get("use_api_socket"):
        yield RunOption("--volume", "/var/run/docker.sock:/var/run/docker.sock")
    for key, flag in _COMPOSE_OPTIONS.items():
        values = service.get(key, [])
        for value in [values] if isinstance(values, str) else values:
            yield RunOption(flag, value["source"] if isinstance(value, dict) else value)
    for other in service.get("volumes_from", []):
        if other.startswith("container:"):
            yield RunOption("--volumes-from", other.removeprefix("container:"))
    for mount in map(read_mount, service.get("volumes", [])):
        volume = compose.get("volumes", {}).get(mount.source) or {}
        if device := volume.get("driver_opts", {}).get("device"):
            mount = Mount("bind", device, mount.target)
        # Compose templates mount the folder above, which for an evaluation holds only its copy.
        if Path(mount.source) != repository.parent or not mount.target.startswith("/workspace"):
            yield RunOption("--mount", str(mount))
    for kind in ("secrets", "configs"):
        for used in service.get(kind, []):
            if file := compose[kind][used["source"]].get("file"):
                yield RunOption("--mount", str(Mount("bind", file, "/run")))


def _risks_of_option(option: RunOption, repository: Path) -> Iterator[str]:
    flag, value, mount = option.flag, option.value or "", option.mount
    if flag == "--privileged" and value != "false":
        yield "is privileged, which amounts to root on the engine's machine"
    elif flag == "--cap-add":
        yield f"has the added capability {value}"
    elif flag == "--security-opt" and not value.startswith("no-new-privileges"):
        yield f"changes its confinement with {value}"
    elif flag == "--device":
        yield f"uses the device {value}"
    elif flag == "--volumes-from":
        yield f"shares the volumes of the container {value}"
    elif flag in _NAMESPACES and value == "host":
        yield f"shares this machine's {_NAMESPACES[flag]}"
    elif flag in _NAMESPACES and value.startswith("container:"):
        yield f"shares the {_NAMESPACES[flag]} of the container {value.partition(':')[2]}"
    elif flag == "--network" and value not in ("bridge", "none") and ":" not in value:
        yield f"joins the network {value}, with the other containers there"
    elif mount and re.search(r"(docker|podman|containerd)[\w.-]*\.sock$", mount.source):
        yield f"mounts the engine's socket {mount.source}, and so controls the engine's machine"
    elif mount and mount.type == "bind":
        source = (repository / mount.source).resolve()
        if not source.is_relative_to(repository):
            yield f"mounts {mount.source} from this machine"
