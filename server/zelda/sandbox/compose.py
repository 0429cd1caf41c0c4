"""A Compose project, rewritten so that it shares no name, port, volume or network with another.

The models here are the output of `compose config`, in which every key has its long form.
"""

import copy

from zelda.sandbox.claude_volume import MOUNT_POINT, volume_name
from zelda.sandbox.devcontainer_cli import Document
from zelda.sandbox.devcontainer_options import read_mount
from zelda.sandbox.devcontainer_override import Override

_NOT_WHEN_JOINING = ("networks", "links", "hostname", "extra_hosts", "dns", "expose", "mac_address")


def for_building(model: Document, image: str) -> Document:
    """Building must not move a tag that the user's own services start from."""
    model = copy.deepcopy(model) | {"name": image}
    for name, service in model["services"].items():
        if "build" in service:
            service["image"] = f"{image}-{name.lower()}"
            service["build"].pop("tags", None)
            service.pop("pull_policy", None)
    return model


def for_evaluation(model: Document, image: str, override: Override) -> Document:
    """`image` is the devcontainer's own service, built with its features."""
    order = override.order
    model = for_building(model, image) | {"name": order.name}
    for service in model["services"].values():
        for key in ("build", "container_name", "ports", "restart"):
            service.pop(key, None)
        service["labels"] = {**service.get("labels", {}), **order.labels}
    for kind in ("volumes", "networks"):
        for name, declared in model.setdefault(kind, {}).items():
            kept = {k: v for k, v in (declared or {}).items() if k != "external"}
            labels = {**kept.get("labels", {}), **order.labels}
            model[kind][name] = kept | {"name": f"{order.name}_{name}", "labels": labels}

    main = model["services"][override.configuration.own["service"]]
    main["image"] = image
    main.pop("pull_policy", None)
    volumes = main.get("volumes", [])
    override.place_workspace(map(read_mount, volumes))
    main["volumes"] = [v for v in volumes if not override.is_workspace(read_mount(v))]
    claude = volume_name()
    main["volumes"] += [
        {"type": "volume", "source": claude, "target": MOUNT_POINT, "read_only": True}
    ]
    model["volumes"][claude] = {"name": claude, "external": True}
    if order.network.mode:
        main["network_mode"] = order.network.mode
        for key in _NOT_WHEN_JOINING:
            main.pop(key, None)
    return model


def declare_volumes(model: Document, override: Override) -> None:
    """Those of devcontainer.json's `mounts`, which the CLI would declare without our labels."""
    for name in sorted(override.volumes):
        model["volumes"][name] = {"name": name, "labels": dict(override.order.labels)}
