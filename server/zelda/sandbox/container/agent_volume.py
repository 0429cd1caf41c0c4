"""Brings the agent into any glibc image: one volume holds it, and every container mounts that.

Copying its 200 MB into each container would cost more than all the rest of starting one.
"""

import asyncio
import tarfile
from collections.abc import Mapping
from pathlib import Path

from zelda.errors import Code
from zelda.sandbox.container.archive import writing
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.container.source import ContainerSpec
from zelda.sandbox.protocol import AgentProgram

MOUNT_POINT = "/opt/zelda"
WAIT = ("-c", "trap exit TERM; while :; do sleep 3600 & wait $!; done")
"""Arguments for `sh` with which a container waits, and stops at once when asked."""
_MOVE_PACKAGE = '[ -e "$1.d" ] || mv "$0.d" "$1.d"; rm -rf "$0.d"; mv -f "$0" "$1"'


def volume_name(program: AgentProgram) -> str:
    return f"zelda-{program.name}-{program.version}"


def program_path(program: AgentProgram, machine: str) -> str:
    return f"{MOUNT_POINT}/{program.name}-{machine}"


def label_options(labels: Mapping[str, str]) -> list[str]:
    return [word for name, value in labels.items() for word in ("--label", f"{name}={value}")]


async def fill_volume(engine: Engine, image: str, machine: str, order: ContainerSpec) -> None:
    """Through a container of its own: the agent's must not be able to write there."""
    program, volume = order.program, volume_name(order.program)
    binary = await program.for_linux(machine, engine.execute, order.progress)
    order.progress(f"Copying {program.title} to the volume {volume}, once")
    name, archive = f"{order.name}-{program.name}", order.workspace.folder / "agent.tar"
    options = ["--name", name, *label_options(order.labels), "--network", "none", "--user", "0"]
    options += ["--volume", f"{volume}:{MOUNT_POINT}", "--entrypoint", "sh"]
    try:
        await engine.run(options, image, WAIT)
        path = program_path(program, machine)
        if binary.is_dir():
            inside = f"{path}.d/bin/{program.name}"
            await asyncio.to_thread(_archive_package, binary, name, inside, archive)
        else:
            await asyncio.to_thread(_archive, binary, name, archive)
        await engine.copy_in(name, archive, MOUNT_POINT)
        # Under its real name only when whole: other runs may be using the volume.
        move = ["sh", "-c", _MOVE_PACKAGE] if binary.is_dir() else ["mv", "-f"]
        move += [f"{MOUNT_POINT}/{name}", path]
        if not (moved := await engine.exec(name, move)).ok:
            raise engine.failure(Code.CONTAINER_START_FAILED, "fill the volume", moved.stderr)
    finally:
        archive.unlink(missing_ok=True)
        await engine.remove_container(name)


def _archive(binary: Path, name: str, archive: Path) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = binary.stat().st_size, 0o755
    with writing(archive) as tar, binary.open("rb") as content:
        tar.addfile(member, content)


def _archive_package(package: Path, name: str, executable: str, archive: Path) -> None:
    """Packs a folder, with a link that will lead to the executable once the folder is in place."""

    def for_everyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.mode, member.uid, member.gid = 0o755, 0, 0
        return member

    link = tarfile.TarInfo(name)
    link.type, link.linkname = tarfile.SYMTYPE, executable
    with writing(archive) as tar:
        tar.dereference = True  # An installer may have linked the files from its cache.
        tar.add(package, f"{name}.d", filter=for_everyone)
        tar.addfile(link)
