"""Rewrites a Compose project so that it shares no name, port, volume or network with another.

The models here are the output of `compose config`, in which every key has its long form.
"""

import copy

from zelda.sandbox.container.agent_volume import MOUNT_POINT, volume_name
from zelda.sandbox.devcontainer.cli import JsonObject
from zelda.sandbox.devcontainer.options import read_mount
from zelda.sandbox.devcontainer.override import DevcontainerOverride

_REFUSED_ON_A_SHARED_NETWORK = (
    "networks",
    "links",
    "hostname",
    "extra_hosts",
    "dns",
    "expose",
    "mac_address",
)


def for_building(model: JsonObject, image: str) -> JsonObject:
    """Renames the built images, since a build must not move a tag that the user's services use."""
    model = copy.deepcopy(model) | {"name": image}
    for name, service in model["services"].items():
        if "build" in service:
            service["image"] = f"{image}-{name.lower()}"
            service["build"].pop("tags", None)
            service.pop("pull_policy", None)
    return model


def for_evaluation(model: JsonObject, image: str, override: DevcontainerOverride) -> JsonObject:
    """Returns one evaluation's own Compose project.

    `image` is that of the devcontainer's own service, built with its features.
    """
    spec = override.spec
    model = for_building(model, image) | {"name": spec.name}
    for service in model["services"].values():
        for key in ("build", "container_name", "ports", "restart"):
            service.pop(key, None)
        service["labels"] = {**service.get("labels", {}), **spec.labels}
    for kind in ("volumes", "networks"):
        for name, declared in model.setdefault(kind, {}).items():
            kept = {k: v for k, v in (declared or {}).items() if k != "external"}
            labels = {**kept.get("labels", {}), **spec.labels}
            model[kind][name] = kept | {"name": f"{spec.name}_{name}", "labels": labels}

    main = model["services"][override.configuration.own["service"]]
    main["image"] = image
    main.pop("pull_policy", None)
    volumes = main.get("volumes", [])
    override.place_workspace(map(read_mount, volumes))
    main["volumes"] = [v for v in volumes if not override.is_workspace(read_mount(v))]
    agent_volume = volume_name(spec.program)
    main["volumes"] += [
        {"type": "volume", "source": agent_volume, "target": MOUNT_POINT, "read_only": True}
    ]
    model["volumes"][agent_volume] = {"name": agent_volume, "external": True}
    if spec.network.mode:
        main["network_mode"] = spec.network.mode
        for key in _REFUSED_ON_A_SHARED_NETWORK:
            main.pop(key, None)
    return model


def declare_volumes(model: JsonObject, override: DevcontainerOverride) -> None:
    """Declares the volumes of devcontainer.json's `mounts`.

    The CLI would declare them without our labels.
    """
    for name in sorted(override.volumes):
        model["volumes"][name] = {"name": name, "labels": dict(override.spec.labels)}
