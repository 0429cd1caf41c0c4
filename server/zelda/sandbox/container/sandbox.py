"""The container backend. Files are copied, never mounted: a mount comes up empty, in silence, when
Zelda itself runs in a container or the engine is remote."""

import asyncio
import posixpath
import shlex
import sys
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from zelda.blanking import Secrets
from zelda.errors import Code, ZeldaError
from zelda.process import Command, Completed
from zelda.sandbox.container import archive
from zelda.sandbox.container.agent_volume import fill_volume, program_path
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.container.source import Container, ContainerSource, ContainerSpec
from zelda.sandbox.protocol import STEP_MARK, EntryCommand

_HOME = "/tmp/zelda"
_WITH_ENV = f"[ -r {_HOME}/env ] && . {_HOME}/env; "
_SHELL = '"$(command -v bash || echo sh)"'
_PROBE = """\
mkdir -p "$1" "$2" 2>/dev/null
echo "$(id -u):$(id -g)" "$(uname -m)" "$(command -v bash || command -v zsh || echo none)" \\
    "$([ -w "$2" ] && command -v tar || echo none)"
agent="$0$(uname -m)"
test -f "$agent" || exit 3
"$agent" --version
"""
# Killing the engine's client leaves its process running inside, so it is found by its mark.
_END = """\
for round in 1 2 3 4 5 6 7 8 9; do
    found=$(grep -ls "$0" /proc/[0-9]*/environ) || [ -n "$found" ] || break
    for file in $found; do file=${file#/proc/}; kill -9 "${file%/environ}" 2>/dev/null; done
done
exit 0
"""


class ContainerSandbox:
    def __init__(
        self,
        engine: Engine,
        source: ContainerSource,
        order: ContainerSpec,
        env: Mapping[str, str],
        secrets: Secrets,
    ) -> None:
        """`env` is all that the container gets of this machine's variables."""
        self._engine = engine
        self._source = source
        self._order = order
        self._program = order.program
        self.agent_home = f"{_HOME}/{order.program.name}"
        self._env = env
        self._secrets = secrets
        self._workspace = order.workspace
        self._container = Container(order.name, root="")
        self._owner = "0:0"
        self._executable = ""
        self._has_tar = False
        self._agent_step = uuid.uuid4().hex
        self._agent_entered = False
        self.changes_workspace = source.changes_workspace

    @property
    def root(self) -> str:
        return self._container.root

    async def start(self) -> None:
        self._container = await self._source.create(self._order)
        await self._provide_agent()
        root = self._workspace.root
        await self._send(root, [entry.name for entry in root.iterdir()], self.root)
        shell = await self._source.finish_setup(self._container, self._order)
        theirs = {
            k: v for k, v in shell.items() if not k.startswith(self._program.reserved_variables)
        }
        lines = [f"export {k}={shlex.quote(v)}\n" for k, v in theirs.items() if k not in self._env]
        if lines:  # In a file, because values on a command line are public.
            await self._sh(f"cat > {_HOME}/env", stdin="".join(lines).encode())

    async def _provide_agent(self) -> None:
        probe = ["sh", "-c", _PROBE, program_path(self._program, ""), self.agent_home, self.root]
        done = await self._engine.exec(self._container.id, probe, user=self._container.user)
        if len(facts := done.text.split("\n")[0].split()) != 4:
            raise self._engine.failure(
                Code.CONTAINER_START_FAILED, "run sh in the container", done.stderr
            )
        self._owner, machine, shell, tar = facts
        self._has_tar = tar != "none"
        self._executable = program_path(self._program, machine)
        if done.exit_code == 3:
            image = await self._engine.image_of(self._container.id) or ""
            await fill_volume(self._engine, image, machine, self._order)
            done = await self._engine.exec(self._container.id, probe, user=self._container.user)
        if not done.ok:
            raise ZeldaError(
                Code.CONTAINER_START_FAILED,
                f"{self._program.title} does not run in this image: {done.stderr.strip()}",
                "Use an image with glibc 2.26 or later, such as Debian's. Alpine has none.",
            )
        if shell == "none":
            self._order.progress(
                "The image has neither bash nor zsh, so the agent cannot run commands"
            )

    async def execute(
        self, script: str, *, timeout: float, on_output: Callable[[bytes], object]
    ) -> Completed:
        step = uuid.uuid4().hex
        way = self._way_in(f'exec {_SHELL} -c "$0" 2>&1', [script], {STEP_MARK: step})
        with self._secrets.blanking(on_output) as blanked:
            done = await self._engine.execute(
                Command(way.argv, env=way.env, timeout=timeout, on_output=blanked)
            )
        if done.timed_out:
            await self._sh(_END, f"{STEP_MARK}={step}")
        elif not done.ok and not await self._engine.is_running(self._container.id):
            raise self._lost(done)
        return done

    async def give_agent(self, folder: Path, name: str) -> None:
        await self._sh('mkdir -p "$0"', target := f"{self.agent_home}/{name}")
        await self._send(folder, [entry.name for entry in folder.iterdir()], target)

    async def enter(self, env: Mapping[str, str], files: Mapping[str, bytes]) -> EntryCommand:
        env = {**env, STEP_MARK: self._agent_step}
        if url := env.get(self._program.endpoint_variable):
            env[self._program.endpoint_variable] = self._order.network.rewrite(url)
        env |= self._order.network.proxy_variables(env)
        for name in self._program.file_variables:
            # A relative path means a file of the workspace, which is inside already.
            if (source := Path(env.get(name, ""))).is_absolute() and source.is_file():
                env[name] = f"{self.agent_home}/{name}"
                # A bundle of certificates is too large for a variable.
                await self._sh('umask 077; cat > "$0"', env[name], stdin=source.read_bytes())
        script = ""
        for number, (name, content) in enumerate(files.items()):  # Spares a call of the engine.
            variable, file = f"ZELDA_FILE_{number}", shlex.quote(f"{self.agent_home}/{name}")
            env[variable] = content.decode()
            if folder := posixpath.dirname(name):
                script += f"mkdir -p {shlex.quote(f'{self.agent_home}/{folder}')}; "
            script += f'printf %s "${variable}" > {file}; unset {variable}; '
        self._agent_entered = True
        return self._way_in(
            f'{script}exec "$0" "$@"', [self._executable], env, self._program.launcher_variables
        )

    async def is_only_files(self) -> bool:
        return False  # What a command installed outside the workspace would be missing.

    def shell(self) -> EntryCommand:
        return self._way_in(f"exec {_SHELL}", [], {}, ["TERM"], terminal=sys.stdin.isatty())

    def _way_in(
        self,
        script: str,
        arguments: Sequence[str],
        env: Mapping[str, str],
        inherited: Sequence[str] = (),
        *,
        terminal: bool = False,
    ) -> EntryCommand:
        argv = self._engine.exec_argv(
            self._container.id,
            ["sh", "-c", _WITH_ENV + script, *arguments],
            user=self._container.user,
            cwd=posixpath.join(self.root, self._workspace.project_folder).rstrip("/"),
            names=[*self._env, *env, *inherited],
            terminal=terminal,
        )
        return EntryCommand(argv, {**self._engine.env, **self._env, **env}, self._workspace.folder)

    async def end_agent(self) -> None:
        if self._agent_entered:
            await self._sh(_END, f"{STEP_MARK}={self._agent_step}")
            self._agent_entered = False

    async def copy_in(self, paths: Sequence[str]) -> None:
        # A parent may have become a file or a link, through which the copy would land elsewhere.
        clear = (
            'cd "$0" && while IFS= read -r path; do rest=$path; parent=.;'
            ' while [ "${rest#*/}" != "$rest" ]; do parent=$parent/${rest%%/*}; rest=${rest#*/};'
            ' if [ -L "$parent" ] || [ -f "$parent" ]; then rm -f "$parent"; fi; done;'
            ' rm -rf "./$path"; done'
        )
        listing = "".join(f"{path}\n" for path in paths).encode(errors="surrogateescape")
        await self._sh(clear, self.root, stdin=listing, user="0")
        root = self._workspace.root
        present = [p for p in paths if (root / p).is_symlink() or (root / p).exists()]
        await self._send(root, present, self.root)

    async def _send(self, folder: Path, paths: Sequence[str], target: str) -> None:
        file = self._workspace.folder / "transfer.tar"
        await asyncio.to_thread(archive.pack, folder, paths, file)
        if await self._tar(["-xf", "-", "-C", target], stdin=file):
            return
        if self._owner != "0:0":
            await self._sh('mkdir -p "$0"', target, user="0")
        await self._engine.copy_in(self._container.id, file, target)
        file.unlink()
        # Docker gives copied files to root, and Podman to the image's user. -xdev spares mounts.
        if self._owner != "0:0" or self._container.user:
            mine = (
                'find "$0" -xdev ! -user "${1%:*}" -exec chown -h "$1" {} + || chown -hR "$1" "$0"'
            )
            await self._sh(mine, target, self._owner, user="0")

    async def copy_out(self, *, with_git: bool = False) -> None:
        file = self._workspace.folder / "transfer.tar"
        with file.open("wb") as stream:
            whole = await self._tar(["-cf", "-", "-C", self.root, "."], on_output=stream.write)
        if not whole:
            await self._sh('mkdir -p "$0"', self.root, user="0")  # The agent may have removed it.
            await self._engine.copy_out(self._container.id, self.root, file)
        await asyncio.to_thread(archive.mirror, file, self._workspace.root, with_git=with_git)
        file.unlink()

    async def _tar(
        self,
        arguments: list[str],
        *,
        stdin: bytes | Path = b"",
        on_output: Callable[[bytes], object] | None = None,
    ) -> bool:
        """Twice as quick as the engine's own copy, which serves where this cannot."""
        if not self._has_tar:
            return False
        argv = self._engine.exec_argv(
            self._container.id, ["tar", *arguments], user=self._container.user
        )
        command = Command(argv, env=self._engine.env, stdin=stdin, on_output=on_output)
        return (await self._engine.execute(command)).ok

    async def stop(self) -> None:
        await self._source.remove(self._order)

    async def _sh(
        self, script: str, *arguments: str, stdin: bytes = b"", user: str | None = None
    ) -> None:
        argv, user = ["sh", "-c", script, *arguments], user or self._container.user
        done = await self._engine.exec(self._container.id, argv, user=user, stdin=stdin)
        if not done.ok:
            raise self._lost(done)

    def _lost(self, done: Completed) -> ZeldaError:
        cause = done.stderr or "the container has stopped"
        return self._engine.failure(
            Code.CONTAINER_EXEC_FAILED, "run a command in the container", cause
        )
