import os
from pathlib import Path

import pytest

from tests.sandbox.replay import MISSING, Replay, answer, stored
from zelda.process import Command, execute
from zelda.sandbox.container.agentbox import build_image, shell_environment
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.container.source import Container


@pytest.mark.parametrize(("key", "words"), [("build", "successfully"), ("build fails", "failed")])
async def test_it_builds_away_from_the_users_home_and_says_how_it_went(key, words):
    replay, said = Replay(answer("agentbox", key)), []

    await build_image(Path("agentbox"), Engine("docker", replay, {"HOME": "/user"}), said.append)

    (command,) = replay.commands
    assert command.argv[-1] == "--rebuild" and command.env["HOME"] == str(command.cwd)
    assert words in b"".join(said).decode()
    assert set(stored("agentbox", key)["reached the engine"]) <= {"info", "build", "image"}


async def test_a_script_that_cannot_start_says_why():
    said = []
    await build_image(Path("agentbox"), Engine("docker", Replay(MISSING), {}), said.append)
    assert b"".join(said).decode() == MISSING.stderr


async def test_only_the_build_reaches_the_engine_whatever_its_name(machine):
    machine.stand_in("podman", 'echo "podman $1"')
    machine.stand_in("agentbox", "docker build .; docker run a; docker volume create b")
    said = []

    engine = Engine("podman", execute, machine.env)
    await build_image(machine.bin / "agentbox", engine, said.append)

    assert b"".join(said) == b"podman build\n"


async def test_the_login_shells_variables_come_without_its_banner(tmp_path):
    for name in (".profile", ".zprofile"):
        (tmp_path / name).write_text("echo A=banner; export TOOL=there")

    async def here(command):
        env = {"HOME": str(tmp_path), "PATH": os.defpath}
        return await execute(Command(command.argv[-4:], env=env, timeout=30))

    found = await shell_environment(Engine("podman", here, {}), Container("c", "/"))
    assert found["TOOL"] == "there" and "A" not in found

    failing = Engine("podman", Replay(answer("podman", "exec fails")), {})
    assert await shell_environment(failing, Container("c", "/")) == {}
