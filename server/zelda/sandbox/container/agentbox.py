"""Builds agentbox's image. Its script is made for a person at a terminal, so it only builds."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from zelda.process import Command
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.container.source import Container, read_environ

IMAGE = "agentbox:latest"

# After building, agentbox makes volumes, copies ~/.claude and starts a session. This wrapper stands
# between it and the engine, and lets only the build through. Older versions know only `docker`, so
# it is installed under both names.
_BUILD_ONLY_WRAPPER = """\
#!/bin/sh
case "$1" in
    build | buildx | image | images | info | inspect | version | --version) ;;
    *) exit 1 ;;
esac
HOME={home} PATH={path} exec {engine} "$@"
"""
_MARK = b"\0zelda\0"


async def build_image(script: Path, engine: Engine, on_output: Callable[[bytes], object]) -> None:
    """Has agentbox build its image.

    The exit code says nothing, because the wrapper makes the script fail, so the caller must look
    for the image.
    """
    path = engine.env.get("PATH", os.defpath)
    wrapper = _BUILD_ONLY_WRAPPER.format(
        home=shlex.quote(engine.env.get("HOME", "")), path=shlex.quote(path), engine=engine.name
    )
    with tempfile.TemporaryDirectory(prefix="zelda-agentbox-") as folder:
        for name in ("docker", "podman"):
            Path(folder, name).write_bytes(wrapper.encode())
            Path(folder, name).chmod(0o755)
        env = {**engine.env, "HOME": folder, "PATH": f"{folder}{os.pathsep}{path}"}
        interpreter = [shutil.which("bash") or "bash"] if os.name == "nt" else []
        argv = [*interpreter, str(script), "--rebuild"]
        done = await engine.execute(
            Command(argv, cwd=Path(folder), env=env, merge_stderr=True, on_output=on_output)
        )
    on_output(done.stderr.encode())


async def shell_environment(engine: Engine, container: Container) -> dict[str, str]:
    """Reads an interactive login shell's variables.

    Only such a shell has the image's tools on PATH.
    """
    probe = r"printf '\0zelda\0'; cat /proc/self/environ"
    script = 'exec "$(command -v zsh || command -v bash || echo sh)" -l -i -c "$0"'
    done = await engine.exec(container.id, ["sh", "-c", script, probe])
    return read_environ(done.stdout.partition(_MARK)[2])
