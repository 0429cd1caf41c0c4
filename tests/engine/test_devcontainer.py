"""The real devcontainer CLI, and Compose, on the private engine."""

import asyncio
import contextlib
import json
import subprocess

import pytest

from tests.engine.private import IMAGE
from tests.machine import DONE, KEY, bash, eventually, stored, tested_by, write
from tests.surroundings import REPOSITORY, require
from tests.trees import agents_tree
from zelda.agents.registry import DEFAULT_AGENT
from zelda.commands.preflight.devcontainer import devcontainer_questions
from zelda.config.project import load_project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.process import execute
from zelda.sandbox.detection import Runtime
from zelda.sandbox.sandboxes import Sandboxes
from zelda.workspace.places import open_store, project_key
from zelda.workspace.project_snapshot import snapshot_project
from zelda.workspace.workspace import Workspace, make_seed

pytestmark = [pytest.mark.engine, pytest.mark.usefixtures("devcontainer")]
FILE = ".devcontainer/devcontainer.json"
PODMAN = Runtime("podman")
SUITE = ResolvedSuite(
    name="a", prompt="a", acceptance_criteria=["a"], execution={"devcontainer": True}
)


def project_with(machine, configuration, files=()):
    return machine.project(
        {
            "zelda.config.yaml": "execution: {devcontainer: true, env: [LISTED]}",
            FILE: "// The team's own.\n" + json.dumps(configuration),
            **dict(files),
        }
    )


def feature(**keys):
    return {
        ".devcontainer/tool/devcontainer-feature.json": json.dumps(
            {"id": "tool", "version": "1.0.0", **keys}
        ),
        ".devcontainer/tool/install.sh": "#!/bin/sh\necho installed > /tool\n",
    }


@contextlib.asynccontextmanager
async def sandboxes_of(root, machine, podman, count):
    """Yet to be started. Afterwards nothing of them may be left, not even an image's tag."""
    start = await snapshot_project(load_project(root), DEFAULT_AGENT.layout, execute)
    seed = await make_seed(
        open_store(root, execute), await agents_tree(start), machine.folder / "seed"
    )
    sandboxes, opened = (
        Sandboxes(DEFAULT_AGENT.program, root, root, PODMAN, machine.env, {}, execute, run_id="R"),
        [],
    )
    for number in range(count):
        workspace = Workspace(machine.folder / f"place{number}", root.name, "", execute)
        await workspace.create(seed)
        opened.append(await sandboxes.open(SUITE, "container", workspace, print))
    try:
        yield opened
    finally:
        await asyncio.gather(*(sandbox.stop() for sandbox in opened))
        await sandboxes.close()
    assert not podman.holding(f"zelda.project={sandboxes.project}")
    assert opened[0]._order.name not in podman("images") + podman("volume", "ls")


async def run(sandbox, script):
    output = bytearray()
    await sandbox.execute(script, timeout=60, on_output=output.extend)
    return output.decode().split()


async def questions(root):
    return await devcontainer_questions(load_project(root), [SUITE], PODMAN, execute)


@pytest.mark.flow
def test_a_run_has_the_teams_tools_and_only_listed_variables(machine, podman):
    steps = ["onCreate", "updateContent", "postCreate", "postStart"]
    configuration = {
        "build": {"dockerfile": "Dockerfile"},
        "remoteUser": "dev",
        "containerEnv": {"SEEN": "${localEnv:LISTED}-${localEnv:UNLISTED}"},
        "remoteEnv": {
            "KEY": "${localEnv:ANTHROPIC_API_KEY}",
            "PATH": "${containerWorkspaceFolder}/bin:${containerEnv:PATH}",
        },
        **{f"{step}Command": f"test -f CLAUDE.md && echo {step} >> steps" for step in steps},
    }
    checks = (
        f'test "$(echo $(cat steps /built) $(id -un) $SEEN$KEY $PATH)" = "{" ".join(steps)} built '
        'dev yes- /workspaces/project/bin:/usr/local/bin:/bin"'
    )
    files = {
        ".devcontainer/Dockerfile": f"FROM {IMAGE}\nRUN echo built > /built\n",
        "CLAUDE.md": "MARK_PROJECT",
        "zelda/test-a.yaml": tested_by(f"cat steps; env; {checks}"),
    }
    project = project_with(machine, configuration, files)
    machine.env |= {"LISTED": "yes", "UNLISTED": "MARK_UNLISTED"}
    model = machine.serve(agent=[bash("touch made; env"), DONE])

    ran = machine.zelda(project, "run", "--json")

    result = json.dumps(stored(project, ran.only))
    assert (ran.only["outcome"], ran.only["executionBackend"]) == ("passed", "container"), result
    assert "MARK_PROJECT" in model.heard() and "MARK_UNLISTED" not in model.heard()
    patch = stored(project, ran.only, "changes.patch")
    assert "b/made" in patch and "steps" not in patch and KEY not in result
    assert not (project / "steps").exists()
    assert not podman.holding(f"zelda.project={project_key(project)}")


async def test_parallel_trials_share_nothing_with_each_other_or_the_user(machine, podman):
    configuration = {
        "image": IMAGE,
        "features": {"./tool": {}},
        "mounts": ["source=shop-data,target=/data,type=volume"],
        "appPort": [8123],
        "runArgs": ["--name", "shop", "-v", "shop-cache:/cache", "-p", "8124:8123"],
        "postCreateCommand": "echo once >> /count",
    }
    mounts = [{"source": "shop-tool", "target": "/state", "type": "volume"}]
    root = project_with(machine, configuration, feature(mounts=mounts))
    theirs = ["--name", "shop", "--label", f"devcontainer.local_folder={root}", "--init"]
    theirs += ["-v", "shop-data:/data", "-v", "shop-cache:/cache", "-v", "shop-tool:/state"]
    podman("run", "-d", *theirs, IMAGE, "sleep", "600")
    podman("exec", "shop", "touch", "/data/user", "/cache/user", "/state/user")
    look = "find /data /cache /state -type f | wc -l"

    async with sandboxes_of(root, machine, podman, 2) as (first, second):
        await asyncio.gather(first.start(), second.start())
        serve = "touch /data/a /cache/a /state/a mine; httpd -p 8123"
        fetch = "wget -qO- http://127.0.0.1:8123/CLAUDE 2>&1 | grep -c 404"
        seen = await run(first, f"{serve}; {look}; {fetch}; cat /tool /count")
        assert seen == ["3", "1", "installed", "once"]
        assert await run(second, f"{look}; {fetch}; test -e mine || echo no") == ["0", "0", "no"]
        assert "8123" not in podman("ps", "--format", "{{.Ports}}")

    assert podman("exec", "shop", "sh", "-c", look) == "3"
    podman("rm", "--force", "--time", "0", "shop")


async def test_a_failing_lifecycle_command_leaves_nothing(machine, podman):
    configuration = {
        "image": IMAGE,
        "mounts": ["source=kept,target=/data,type=volume"],
        "postCreateCommand": "echo no $((6*7)) today; exit 3",
    }
    async with sandboxes_of(project_with(machine, configuration), machine, podman, 1) as (sandbox,):
        with pytest.raises(ZeldaError, match="no 42 today") as raised:
            await sandbox.start()
    assert raised.value.code == Code.CONTAINER_START_FAILED


@pytest.fixture
def compose(machine, podman, monkeypatch):
    """Docker Compose, on a socket of the private engine."""
    (machine.bin / "docker-compose").symlink_to(require("docker-compose"))
    socket = machine.folder / "s"
    machine.env["DOCKER_HOST"] = f"unix://{socket}"
    monkeypatch.setenv("DOCKER_HOST", machine.env["DOCKER_HOST"])
    argv = [podman.program, "system", "service", "--time", "0", f"unix://{socket}"]
    with subprocess.Popen(argv) as service:
        try:
            eventually(socket.exists)
            yield
        finally:
            service.terminate()


COMPOSE = f"""\
name: shop
services:
  app:
    image: {IMAGE}
    command: sleep 600
    init: true
    container_name: shop-app
    environment: {{PRICE: "$$5"}}
    volumes: ["../..:/workspaces", "data:/data"]
    network_mode: service:db
  db:
    image: {IMAGE}
    command: sh -c 'cat /proc/sys/kernel/random/uuid > /data/id; exec httpd -f -p 8200 -h /data'
    init: true
    ports: ["8200:8200"]
    cap_add: [SYS_PTRACE]
    volumes: ["data:/data"]
volumes:
  data: {{name: shop-compose-data}}
"""


async def test_each_trial_has_a_compose_project_of_its_own(machine, podman, compose):
    configuration = {
        "dockerComposeFile": "compose.yaml",
        "service": "app",
        "workspaceFolder": "/workspaces/${localWorkspaceFolderBasename}",
        "mounts": ["source=shop-more,target=/more,type=volume"],
        "postCreateCommand": "echo once >> count",
    }
    root = project_with(machine, configuration, {".devcontainer/compose.yaml": COMPOSE})
    (question,) = await questions(root)
    assert question.text.endswith(":\n- has the added capability SYS_PTRACE (service db)")
    script = "cat /data/id; wget -qO- http://127.0.0.1:8200/id; pwd; cat count; echo $PRICE"

    async with sandboxes_of(root, machine, podman, 2) as both:
        await asyncio.gather(*(sandbox.start() for sandbox in both))
        first, second = [await run(sandbox, script) for sandbox in both]
        assert first[0] == first[1] != second[0] == second[1]
        assert first[2:] == second[2:] == ["/workspaces/project", "once", "$5"]
        assert "->8200" not in podman("ps", "--format", "{{.Ports}}")

    assert "shop-compose-data" not in podman("volume", "ls")


async def test_what_weakens_isolation_is_named_and_not_run(machine):
    configuration = {
        "image": IMAGE,
        "features": {"./tool": {}},
        "initializeCommand": "touch ran",
        "runArgs": ["--net=host", "--pid", "host", "-v", "/srv/keys:/keys:ro"],
        "mounts": ["source=${localWorkspaceFolder}/data,target=/data,type=bind"],
    }
    socket = {"source": "/srv/docker.sock", "target": "/docker.sock", "type": "bind"}
    root = project_with(machine, configuration, feature(privileged=True, mounts=[socket]))

    (question,) = await questions(root)

    assert [line[2:].split(",")[0] for line in question.text.splitlines()[2:]] == [
        "shares this machine's network",
        "shares this machine's processes",
        "mounts /srv/keys from this machine",
        "is privileged",
        "mounts the engine's socket /srv/docker.sock",
        "runs its initializeCommand on this machine",
    ]
    assert not (root / "ran").exists()
    write(root, {FILE: json.dumps({"image": IMAGE})})
    assert await questions(root) == []


async def test_what_is_missing_has_a_code(machine):
    root = project_with(machine, {"name": "no image"})

    async def code():
        with pytest.raises(ZeldaError) as raised:
            await questions(root)
        return raised.value.code

    assert await code() == Code.DEVCONTAINER_INVALID
    (root / FILE).unlink()
    assert await code() == Code.DEVCONTAINER_NOT_FOUND
    (machine.bin / "devcontainer").unlink()
    with pytest.MonkeyPatch.context() as only:
        only.setenv("PATH", str(machine.bin))
        assert await code() == Code.DEVCONTAINER_CLI_NOT_FOUND


def test_our_own_devcontainer_reads_and_sets_up_as_ci_does(machine):
    argv = ["devcontainer", "read-configuration", "--docker-path", "podman"]
    answer = subprocess.check_output([*argv, "--workspace-folder", REPOSITORY], env=machine.env)

    configuration = json.loads(answer)["configuration"]
    commands = [value for key, value in configuration.items() if key.endswith("Command")]
    assert commands and set(commands) <= set((REPOSITORY / ".ci/run").read_text().splitlines())
    assert (REPOSITORY / ".devcontainer" / configuration["build"]["dockerfile"]).is_file()
