"""Runs Docker or Podman, whose command lines are the same where Zelda uses them."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from zelda.errors import Code, ZeldaError
from zelda.process import Command, Completed, Executor
from zelda.sandbox.detection import EngineName

ResourceKind = Literal["container", "volume", "network"]
GRACE_SECONDS = 30
_ANSWER_SECONDS = 120


@dataclass(frozen=True)
class LabelledResource:
    """Names a container, a volume or a network, with its labels."""

    kind: ResourceKind
    id: str
    labels: Mapping[str, str]


@dataclass(frozen=True)
class Engine:
    name: EngineName
    execute: Executor
    env: Mapping[str, str]
    """This is the client's environment.

    A container gets only the variables that are named to it.
    """

    async def image_id(self, image: str) -> str | None:
        done = await self.attempt("image", "inspect", "--format", "{{.Id}}", "--", image)
        return done.text.strip() if done.ok else None

    async def pull(self, image: str, on_output: Callable[[bytes], object]) -> bool:
        argv = [self.name, "pull", "--", image]
        command = Command(argv, env=self.env, merge_stderr=True, on_output=on_output)
        return (await self.execute(command)).ok

    async def run(self, options: Sequence[str], image: str, arguments: Sequence[str]) -> str:
        """Starts a container in the background, and returns its id."""
        done = await self.attempt("run", "--detach", *options, "--", image, *arguments)
        return self._checked(done, Code.CONTAINER_START_FAILED, "start a container").split()[-1]

    async def ensure_volume(self, name: str, options: Sequence[str] = ()) -> None:
        """Creates a volume in advance.

        When two containers both create it as they start, Podman fails one of them.
        """
        await self.attempt("volume", "create", *options, name)

    async def is_running(self, container: str) -> bool:
        """Tells whether a container is running. It is also False when the engine itself is gone."""
        return await self._fact(container, "{{.State.Running}}") == "true"

    async def image_of(self, container: str) -> str | None:
        return await self._fact(container, "{{.Image}}")

    async def _fact(self, container: str, template: str) -> str | None:
        done = await self.attempt("container", "inspect", "--format", template, container)
        return done.text.strip() if done.ok else None

    def exec_argv(
        self,
        container: str,
        argv: Sequence[str],
        *,
        user: str | None = None,
        cwd: str | None = None,
        names: Sequence[str] = (),
        terminal: bool = False,
    ) -> list[str]:
        """Returns the command line that runs `argv` in a container.

        Variables are passed by name, from the client's environment, so that no value appears on a
        command line.
        """
        options = ["--interactive", "--tty"] if terminal else ["--interactive"]
        options += ["--user", user] if user else []
        options += ["--workdir", cwd] if cwd else []
        options += [word for name in names for word in ("--env", name)]
        return [self.name, "exec", *options, container, *argv]

    async def exec(
        self, container: str, argv: Sequence[str], *, user: str | None = None, stdin: bytes = b""
    ) -> Completed:
        argv = self.exec_argv(container, argv, user=user)
        return await self.execute(Command(argv, env=self.env, stdin=stdin, timeout=_ANSWER_SECONDS))

    async def copy_in(self, container: str, archive: Path, folder: str = "/") -> None:
        with archive.open("rb") as file:
            if not any(file.read(512)):  # Podman takes an empty archive for no archive.
                return
        command = Command(
            [self.name, "cp", "-", f"{container}:{folder}"], env=self.env, stdin=archive
        )
        self._checked(await self.execute(command), Code.CONTAINER_EXEC_FAILED, "copy files in")

    async def copy_out(self, container: str, folder: str, archive: Path) -> None:
        with archive.open("wb") as file:
            argv = [self.name, "cp", f"{container}:{folder}", "-"]
            done = await self.execute(Command(argv, env=self.env, on_output=file.write))
        self._checked(done, Code.CONTAINER_EXEC_FAILED, "copy the workspace out")

    async def remove_container(self, container: str) -> bool:
        """Stops and removes a container, and returns whether it is gone.

        It uses force if 30 seconds are not enough.
        """
        stopped = await self.attempt("stop", "-t", str(GRACE_SECONDS), container)
        if not stopped.ok:
            await self.attempt("stop", "-t", "0", container)
        done = await self.attempt("rm", "--force", "--volumes", container)
        return done.ok or "no such container" in done.stderr.lower()

    async def labelled(self, label: str, value: str) -> list[LabelledResource]:
        """Lists everything that carries a label, in an order in which it can be removed."""
        found = []
        kinds: tuple[ResourceKind, ...] = ("container", "volume", "network")
        for kind in kinds:
            listing = [kind, "ls", "--all"] if kind == "container" else [kind, "ls"]
            done = await self.attempt(*listing, "--quiet", "--filter", f"label={label}={value}")
            if ids := self._checked(done, Code.CONTAINER_EXEC_FAILED, f"list its {kind}s").split():
                # If one has gone in the meantime the command fails, but it still prints the rest.
                described = (await self.attempt(kind, "inspect", *ids)).text.strip() or "[]"
                found += [_labelled(kind, facts) for facts in json.loads(described)]
        return found

    async def remove(self, resource: LabelledResource) -> bool:
        if resource.kind == "container":
            return await self.remove_container(resource.id)
        return (await self.attempt(resource.kind, "rm", resource.id)).ok

    async def attempt(self, *arguments: str) -> Completed:
        """Runs one of the engine's commands, and leaves a failure to the caller."""
        command = Command([self.name, *arguments], env=self.env, timeout=_ANSWER_SECONDS)
        return await self.execute(command)

    def _checked(self, done: Completed, code: Code, action: str) -> str:
        if not done.ok:
            raise self.failure(code, action, "no answer" if done.timed_out else done.stderr)
        return done.text

    def failure(self, code: Code, action: str, cause: str) -> ZeldaError:
        return ZeldaError(
            code,
            f"{self.name} could not {action}: {cause.strip()}",
            f"Check that `{self.name} info` works. `zelda clean` removes what was left behind.",
        )


def _labelled(kind: ResourceKind, facts: dict[str, Any]) -> LabelledResource:
    if kind == "container":
        return LabelledResource(kind, facts["Id"], facts["Config"]["Labels"])
    # Podman spells a network's keys in lower case.
    facts = {key.lower(): value for key, value in facts.items()}
    return LabelledResource(kind, facts["name"], facts["labels"])
