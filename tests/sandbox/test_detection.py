from dataclasses import replace

import pytest

from tests.sandbox.replay import MISSING, Replay, answer
from zelda.process import Completed
from zelda.sandbox.detection import (
    NO_RUNTIME,
    Runtime,
    agentbox_on_path,
    detect_orbstack,
    detect_runtime,
    inside_container,
    usable_engines,
)


@pytest.mark.parametrize(
    ("docker", "podman", "expected"),
    [
        (Completed(0), Completed(0), Runtime("docker")),
        (Completed(None, timed_out=True), Completed(0), Runtime("podman")),
        (MISSING, MISSING, Runtime(None)),
        (
            Completed(None, timed_out=True),
            MISSING,
            Runtime(None, "Docker is installed, but did not answer within 5 seconds."),
        ),
        (
            Completed(1, stderr="permission denied while trying to connect to the daemon socket"),
            MISSING,
            Runtime(None, "Docker is installed, but this user may not use it: permission denied."),
        ),
        (
            MISSING,
            Completed(125, stderr="Error: bad storage"),
            Runtime(None, "Podman is installed, but `podman info` failed: Error: bad storage."),
        ),
    ],
)
async def test_docker_then_podman_with_the_cause(docker, podman, expected):
    async def execute(command):
        assert (command.argv[1], command.timeout) == ("info", 5)
        return {"docker": docker, "podman": podman}[command.argv[0]]

    assert await detect_runtime(execute) == expected


async def test_each_engine_tells_its_own_version():
    docker = await detect_runtime(Replay(answer("docker", "info")))
    podman = await detect_runtime(Replay(MISSING, answer("podman", "info")))
    assert (docker.name, docker.version) == ("docker", "20.10.24+dfsg1")
    assert (podman.name, podman.version) == ("podman", "4.3.1")


async def test_stopped_engines_are_told_from_missing_ones():
    replay = Replay(answer("docker", "info fails"), answer("podman", "info fails"))
    stopped = "Docker is installed, but not running. Podman is installed, but not running."
    assert await detect_runtime(replay) == Runtime(None, stopped)


async def test_every_usable_engine_is_listed():
    docker, podman = answer("docker", "info"), answer("podman", "info")
    assert await usable_engines(Replay(docker, podman)) == ["docker", "podman"]
    assert await usable_engines(Replay(answer("docker", "info fails"), podman)) == ["podman"]


@pytest.mark.parametrize(("system", "orbstack"), [(b"OrbStack", True), (b"Docker Desktop", False)])
async def test_an_engine_in_a_virtual_machine(system, orbstack):
    info = answer("docker", "info")
    varied = info.stdout.replace(b"Operating System: ", b"Operating System: " + system)
    runtime = await detect_runtime(Replay(replace(info, stdout=varied)))
    assert (runtime.in_virtual_machine, runtime.orbstack) == (True, orbstack)


async def test_orbstack_is_found_by_its_command():
    assert await detect_orbstack(Replay(answer("orb", "version")))
    assert not await detect_orbstack(Replay(answer("orb", "version fails")))
    assert not await detect_orbstack(Replay(MISSING))


def test_agentbox_is_found_on_path(machine, monkeypatch):
    monkeypatch.setenv("PATH", str(machine.bin))
    assert agentbox_on_path() is None
    machine.stand_in("agentbox", "")
    assert agentbox_on_path() == machine.bin / "agentbox"


@pytest.mark.parametrize("name", ["REMOTE_CONTAINERS", "CODESPACES"])
def test_a_devcontainer_is_a_container(monkeypatch, name):
    monkeypatch.setenv(name, "true")
    assert inside_container()


def test_the_warning_gives_the_cause_where_an_engine_is_installed():
    assert Runtime(None).fallback_warning == NO_RUNTIME
    warning = Runtime(None, "Docker is installed, but not running.").fallback_warning
    assert warning.startswith(f"{NO_RUNTIME}\nCause: Docker is installed, but not running.")
