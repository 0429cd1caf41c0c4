"""Runs the devcontainer CLI, and the one Compose command that Zelda needs."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from zelda.errors import Code, ZeldaError
from zelda.process import Command, Completed, Executor
from zelda.sandbox.container.source import read_environ
from zelda.sandbox.detection import EngineName

JsonObject = dict[str, Any]
"""This holds a devcontainer.json or a Compose file. Keys that Zelda does not know pass through."""

_ANSWER_SECONDS = 600
_WORK_SECONDS = 3600
# A configuration can read whatever the CLI gets, so it gets only what finds and runs an engine.
_NEEDED = {
    *("PATH", "HOME", "USER", "LANG", "TMPDIR", "DBUS_SESSION_BUS_ADDRESS", "NODE_EXTRA_CA_CERTS"),
    *("XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "REGISTRY_AUTH_FILE"),
    *("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY"),
    *("CONTAINER_HOST", "CONTAINER_CONNECTION", "CONTAINER_SSHKEY", "CONTAINERS_CONF"),
    *("CONTAINERS_STORAGE_CONF", "CONTAINERS_REGISTRIES_CONF"),
    *("APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "USERPROFILE"),
    *("COMSPEC", "PATHEXT", "SYSTEMROOT", "TEMP", "TMP"),
}


def find_cli() -> Path | None:
    found = shutil.which("devcontainer")
    return Path(found) if found else None


def missing_cli() -> ZeldaError:
    return ZeldaError(
        Code.DEVCONTAINER_CLI_NOT_FOUND,
        "execution.devcontainer needs the devcontainer CLI, which was not found on PATH",
        "Install it with `npm install --global @devcontainers/cli`, or set execution.image.",
    )


def cli_environment(environ: Mapping[str, str], listed: Mapping[str, str]) -> dict[str, str]:
    return {**listed, **{name: value for name, value in environ.items() if name in _NEEDED}}


@dataclass(frozen=True)
class DevcontainerConfig:
    own: JsonObject
    """This is the file's own content, with its variables replaced."""
    merged: JsonObject
    """This includes what the image and the features add. It is empty unless it was asked for."""
    workspace_folder: str
    workspace_mount: str | None

    @property
    def compose_files(self) -> list[str]:
        files = self.own.get("dockerComposeFile", [])
        return [files] if isinstance(files, str) else list(files)


@dataclass(frozen=True)
class StartedContainer:
    container: str
    user: str


@dataclass(frozen=True)
class DevcontainerCli:
    """Runs the devcontainer CLI on one configuration file."""

    program: Path
    engine: EngineName
    execute: Executor
    env: Mapping[str, str]
    folder: Path
    file: Path
    labels: Mapping[str, str]
    """These labels identify the container. Without them the CLI would go by the folder."""

    def with_file(self, file: Path) -> "DevcontainerCli":
        return replace(self, file=file)

    def in_compose_project(self, name: str) -> "DevcontainerCli":
        return replace(self, env={**self.env, "COMPOSE_PROJECT_NAME": name})

    async def read_configuration(self, *, merged: bool = False) -> DevcontainerConfig:
        options = self._label_options
        if merged:
            options.append("--include-merged-configuration")
        done = await self._run("read-configuration", options, _ANSWER_SECONDS)
        if not done.ok:
            raise ZeldaError(
                Code.DEVCONTAINER_INVALID,
                f"The devcontainer CLI could not read {self.file.name}\n{_tail(done.stderr)}",
                "Check that it holds a JSON object, and that its image and features exist.",
            )
        answer = _answer(done.text)
        own = {k: v for k, v in answer["configuration"].items() if k != "configFilePath"}
        workspace = answer["workspace"]
        return DevcontainerConfig(
            own,
            answer.get("mergedConfiguration", {}),
            workspace["workspaceFolder"],
            workspace.get("workspaceMount"),
        )

    async def build(self, image: str, on_output: Callable[[bytes], object]) -> None:
        await self._work("build", ["--image-name", image], "build", on_output)

    async def up(self, data_folder: Path, on_output: Callable[[bytes], object]) -> StartedContainer:
        """Starts the container without its lifecycle commands, which need the workspace."""
        options = [
            *self._label_options,
            "--skip-post-create",
            "--user-data-folder",
            str(data_folder),
        ]
        answer = await self._work("up", options, "start", on_output)
        return StartedContainer(answer["containerId"], answer["remoteUser"])

    async def run_user_commands(self, container: str, on_output: Callable[[bytes], object]) -> None:
        await self._work("run-user-commands", self._inside(container), "set up", on_output)

    async def remote_environment(self, container: str) -> dict[str, str]:
        options = [*self._inside(container), "cat", "/proc/self/environ"]
        done = await self._run("exec", options, _ANSWER_SECONDS)
        if not done.ok:
            raise _failure("enter", _tail(done.stderr + done.text) or "the container has stopped")
        return read_environ(done.stdout)

    async def compose_model(self, files: Sequence[str]) -> JsonObject:
        """Merges the Compose files into one, in the long syntax and with absolute paths."""
        options = [word for file in files for word in ("--file", str(self.file.parent / file))]
        argv = [*await self._compose(), *options, "--profile", "*", "config", "--format", "json"]
        done = await self.execute(Command(argv, self.folder, self.env, timeout=_ANSWER_SECONDS))
        if not done.ok:
            raise ZeldaError(
                Code.DEVCONTAINER_INVALID,
                f"Compose could not read {', '.join(files)}\n{_tail(done.stderr)}",
                "Correct the file. Evaluations get no ignored files and no .env: "
                "list the variables that it needs in execution.env.",
            )
        model: JsonObject = json.loads(done.text)
        return model

    async def _compose(self) -> list[str]:
        """Returns the Compose program that the devcontainer CLI will choose."""
        programs = [[self.engine, "compose"]]
        # Left to itself, docker-compose would start the services on another engine than Podman.
        if self.engine == "docker" or "DOCKER_HOST" in self.env:
            programs.append(["docker-compose"])
        for program in programs:
            probe = Command([*program, "version", "--short"], env=self.env, timeout=60)
            if (await self.execute(probe)).ok:
                return program
        raise ZeldaError(
            Code.DEVCONTAINER_CLI_NOT_FOUND,
            f"The devcontainer uses Compose, but `{self.engine} compose` does not work",
            "Install Docker Compose 2 or later. With Podman, point DOCKER_HOST at its socket.",
        )

    @property
    def _label_options(self) -> list[str]:
        # The CLI refuses a label with an empty value.
        labels = [f"{k}={v}" for k, v in self.labels.items() if v]
        return [word for label in labels for word in ("--id-label", label)]

    def _inside(self, container: str) -> list[str]:
        """Returns the options that select one container.

        The labels alone are not enough, because every service of a Compose project has them.
        """
        return [*self._label_options, "--container-id", container]

    def _command(self, verb: str, options: Sequence[str], seconds: float) -> Command:
        argv = [str(self.program), verb, "--docker-path", self.engine]
        argv += ["--workspace-folder", str(self.folder), "--config", str(self.file), *options]
        return Command(argv, self.folder, self.env, timeout=seconds)

    async def _run(self, verb: str, options: Sequence[str], seconds: float) -> Completed:
        return await self.execute(self._command(verb, options, seconds))

    async def _work(
        self, verb: str, options: Sequence[str], action: str, on_output: Callable[[bytes], object]
    ) -> JsonObject:
        """Runs a slow command and returns its answer.

        Progress comes on standard error, and the answer comes last on standard output.
        """
        tail = bytearray()

        def keep(chunk: bytes) -> None:
            tail.extend(chunk)
            del tail[:-65536]
            on_output(chunk)

        command = self._command(verb, options, _WORK_SECONDS)
        done = await self.execute(replace(command, merge_stderr=True, on_output=keep))
        log = tail.decode(errors="replace")
        answer = _answer(log)
        if done.ok and answer:
            return answer
        cause = "It took more than an hour" if done.timed_out else answer.get("description", "")
        raise _failure(action, f"{cause}\n{_tail(log + done.stderr)}".strip())


def _answer(output: str) -> JsonObject:
    for line in reversed(output.split("\n")):
        # A lifecycle command's last line may lack its line feed.
        for opening in ('{"configuration":', '{"outcome":'):
            if opening in line:
                answer: JsonObject = json.JSONDecoder().raw_decode(line, line.index(opening))[0]
                return answer
    return {}


def _tail(log: str) -> str:
    """Returns the last lines of a log, without the CLI's answer and its stack traces."""
    noise = ("    at ", '{"outcome":')
    lines = [line[:300] for line in log.splitlines() if line.strip() and not line.startswith(noise)]
    return "\n".join(lines[-12:])


def _failure(action: str, cause: str) -> ZeldaError:
    return ZeldaError(
        Code.CONTAINER_START_FAILED,
        f"Could not {action} the devcontainer: {cause}",
        "Check that `devcontainer up` works in a fresh clone, without ignored files or .env. "
        "List the variables that it needs in execution.env.",
    )
