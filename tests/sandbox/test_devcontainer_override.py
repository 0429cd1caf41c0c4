"""What an evaluation's configuration becomes. The Compose model is real `compose config` output."""

import json
from pathlib import Path

import pytest

from tests.machine import write
from zelda.agents.registry import DEFAULT_AGENT
from zelda.errors import ZeldaError
from zelda.process import execute
from zelda.sandbox.container.network import Network
from zelda.sandbox.container.source import ContainerSpec
from zelda.sandbox.devcontainer import compose
from zelda.sandbox.devcontainer.cli import DevcontainerConfig
from zelda.sandbox.devcontainer.definition import find_definition
from zelda.sandbox.devcontainer.override import DevcontainerOverride
from zelda.sandbox.devcontainer.risks import risks
from zelda.workspace.workspace import Workspace

CAPTURED = json.loads((Path(__file__).parent / "captures/devcontainer.json").read_text())
MODEL = json.loads(CAPTURED["config"]["out"])
ROOT = Path("/place/work/shop")
LABELS = {"zelda.sandbox": "z"}


def override(own, folder="/workspaces/shop", mount=None, opened=ROOT, mode=None):
    order = ContainerSpec(
        "z",
        LABELS,
        Network(mode),
        Workspace(Path("/place"), "shop", "", execute),
        print,
        DEFAULT_AGENT.program,
    )
    return DevcontainerOverride(order, DevcontainerConfig(own, {}, folder, mount), opened)


def test_run_arguments_lose_all_that_is_shared():
    shared = ["--name=a", "-p8000:80", "-P", "--publish", "1:1", "--net", "office", "--rm"]
    own = {"runArgs": [*shared, "-v", "cache:/c:ro", "-e", "A=b", "--init"], "appPort": 80}

    document = override(own, mode="host").for_container("built", [], "docker")

    kept = ["--mount=type=volume,source=z-cache,target=/c,readonly", "-e", "A=b", "--init"]
    assert document["runArgs"][:6] == [*kept, "--name", "z"]
    assert document["runArgs"][-2:] == ["--network", "host"] and "appPort" not in document


@pytest.mark.parametrize(
    ("folder", "mount", "opened", "expected"),
    [
        ("/app/src", f"type=bind,src={ROOT},dst=/app", "", ("/app", "/app/src")),
        ("/app", "type=volume,source=code,target=/app", "", ("/app", "/app")),
        ("/w/api", f"type=bind,source={ROOT},target=/w", "api", ("/w", "/w/api")),
        (
            "/app",
            f"type=bind,source={ROOT}/api,target=/app",
            "api",
            ("/workspaces/shop", "/workspaces/shop/api"),
        ),
    ],
)
def test_the_workspace_goes_where_it_would_have_been_mounted(folder, mount, opened, expected):
    made = override({}, folder, mount, ROOT / opened)
    document = made.for_container("built", [], "docker")
    assert (made.root, document["workspaceFolder"], document["workspaceMount"]) == (*expected, "")


def test_a_compose_project_keeps_no_name_port_or_tag_of_the_users():
    model = compose.for_evaluation(MODEL, "built", override({"service": "app"}, mode="host"))

    app, db = model["services"].values()
    assert (model["name"], app["image"], db["image"]) == ("z", "built", "built-db")
    assert not {"build", "ports", "container_name"} & {*app, *db}
    assert app["labels"] == db["labels"] == LABELS
    assert app["network_mode"] == "host" and "networks" not in app
    assert [volume["target"] for volume in app["volumes"]] == [
        "/data",
        "/docker.sock",
        "/opt/zelda",
    ]
    for kind, name in (("volumes", "data"), ("networks", "office")):
        assert model[kind][name]["name"] == f"z_{name}" and model[kind][name]["labels"] == LABELS
        assert "external" not in model[kind][name]
    assert "tags" not in compose.for_building(MODEL, "built")["services"]["app"]["build"]


def test_risks_name_their_service_and_spare_the_repositorys_own_files():
    found = risks(DevcontainerConfig({}, {}, "/", None), MODEL, ROOT)
    assert [(risk.split(",")[0].split(" (")[0], risk.split()[-1]) for risk in found] == [
        ("is privileged", "app)"),
        ("mounts the engine's socket /srv/docker.sock", "app)"),
        ("shares this machine's processes", "db)"),
        ("mounts /srv/disk from this machine", "db)"),
    ]


def test_the_projects_devcontainer_goes_before_the_repositorys(tmp_path):
    root = write(tmp_path / "r", {".devcontainer/devcontainer.json": "", "api/x": ""})
    write(tmp_path, {".devcontainer.json": "", "r/.devcontainer/b/devcontainer.json": ""})
    assert find_definition(True, root / "api", root).folder == root
    assert find_definition("../.devcontainer/b", root / "api", root).file.parent.name == "b"
    write(root, {"api/.devcontainer.json": ""})
    assert find_definition(True, root / "api", root).folder == root / "api"
    with pytest.raises(ZeldaError, match="not in the copy of the repository"):
        find_definition("../..", root / "api", root)
