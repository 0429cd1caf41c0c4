"""The adapter against what the real programs printed; capture_devcontainer.py records it."""

import json
from pathlib import Path

import pytest

from zelda.errors import Code, ZeldaError
from zelda.process import Completed
from zelda.sandbox.devcontainer.cli import DevcontainerCli, cli_environment, find_cli, missing_cli

CAPTURED = json.loads((Path(__file__).parent / "captures/devcontainer.json").read_text())
FOLDER = Path("/place/work/shop")


def replaying(*answers, engine="podman", env=()):
    """An answer is the name of a capture, or a result."""
    left, commands = list(answers), []

    async def execute(command):
        commands.append(command)
        if isinstance(answer := left.pop(0), Completed):
            return answer
        out, err, code = (CAPTURED[answer][key] for key in ("out", "err", "exitCode"))
        if command.on_output:
            command.on_output(out.encode())
            out = ""
        return Completed(code, out.encode(), err)

    file, labels = FOLDER / ".devcontainer/devcontainer.json", {"a": "b", "empty": ""}
    cli = DevcontainerCli(Path("devcontainer"), engine, execute, dict(env), FOLDER, file, labels)
    return cli, commands


async def test_a_configuration_comes_with_its_workspace():
    cli, commands = replaying("read-configuration")
    read = await cli.with_file(Path("other.json")).read_configuration(merged=True)

    assert (read.workspace_folder, read.compose_files) == ("/workspaces/shop", [])
    assert f"source={FOLDER}," in read.workspace_mount
    assert read.merged["postCreateCommands"] == [read.own["postCreateCommand"]]
    assert "configFilePath" not in read.own
    ending = "--config other.json --id-label a=b --include-merged-configuration"
    assert " ".join(commands[0].argv).endswith(ending)


async def test_building_shows_progress():
    cli, commands = replaying("build")
    shown = bytearray()
    await cli.in_compose_project("ours").build("shop-image", shown.extend)
    assert b"STEP" in shown and commands[0].env == {"COMPOSE_PROJECT_NAME": "ours"}


async def test_from_up_to_the_users_environment():
    cli, commands = replaying("up", "run-user-commands", "exec")
    started = await cli.up(Path("/data"), len)
    await cli.run_user_commands(started.container, len)

    assert (len(started.container), started.user) == (64, "root")
    assert "--skip-post-create" in commands[0].argv
    assert (await cli.remote_environment(started.container))["TEAM"] == "shop"
    assert all(started.container in command.argv for command in commands[1:])


@pytest.mark.parametrize(
    ("answer", "call", "cause"),
    [
        ("read-configuration failed", lambda cli: cli.read_configuration(), "could not read"),
        ("build failed", lambda cli: cli.build("a", len), "no luck"),
        ("up failed", lambda cli: cli.up(FOLDER, len), "unknown flag: --no-such"),
        ("run-user-commands failed", lambda cli: cli.run_user_commands("a", len), "no luck"),
        (
            "exec failed",
            lambda cli: cli.remote_environment("a"),
            "Could not enter the devcontainer: .+",
        ),
        (Completed(None, timed_out=True), lambda cli: cli.build("a", len), "more than an hour"),
        (Completed(None, stderr="No such file"), lambda cli: cli.build("a", len), "No such file"),
    ],
)
async def test_a_failure_gives_its_cause_and_no_stack_trace(answer, call, cause):
    with pytest.raises(ZeldaError, match=cause) as raised:
        await call(replaying(answer)[0])

    reading = answer == "read-configuration failed"
    expected = Code.DEVCONTAINER_INVALID if reading else Code.CONTAINER_START_FAILED
    assert raised.value.code == expected and "    at " not in raised.value.message


async def test_compose_is_the_engines_own_or_else_the_program():
    cli, commands = replaying(Completed(1), Completed(0), "config", engine="docker")
    assert list((await cli.compose_model(["compose.yaml"]))["services"]) == ["app", "db"]
    assert [command.argv[0] for command in commands] == ["docker", *["docker-compose"] * 2]

    with pytest.raises(ZeldaError, match="no such file") as raised:
        await replaying(Completed(0), "config failed")[0].compose_model(["absent.yaml"])
    assert raised.value.code == Code.DEVCONTAINER_INVALID


async def test_compose_is_not_left_to_pick_another_engine_than_podman():
    cli, commands = replaying(Completed(125))
    with pytest.raises(ZeldaError) as raised:
        await cli.compose_model(["compose.yaml"])
    assert len(commands) == 1 and "DOCKER_HOST" in raised.value.user_message


def test_the_cli_gets_only_needed_and_listed_variables():
    environ = {"PATH": "/bin", "GITHUB_TOKEN": "secret", "LISTED": "yes"}
    assert cli_environment(environ, {"LISTED": "yes"}) == {"PATH": "/bin", "LISTED": "yes"}


def test_the_cli_is_found_on_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_cli() is None and "@devcontainers/cli" in missing_cli().user_message
    (tmp_path / "devcontainer").touch(0o755)
    assert find_cli() == tmp_path / "devcontainer"
