"""Packs a workspace into a tar file and unpacks it, for copying into a container and back."""

import contextlib
import os
import shutil
import tarfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath

from zelda.errors import Code, ZeldaError
from zelda.workspace.listing import BY_PRODUCTS
from zelda.workspace.places import remove_tree


@contextlib.contextmanager
def writing(archive: Path) -> Iterator[tarfile.TarFile]:
    """Opens an archive for writing, and cuts off tar's padding afterwards.

    Podman stops reading at the end mark, and fails if more follows.
    """
    with tarfile.open(archive, "w") as tar:
        yield tar
        end = tar.offset + 2 * tarfile.BLOCKSIZE
    os.truncate(archive, end)


def pack(root: Path, paths: Iterable[str], archive: Path) -> None:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        member.mtime = int(member.mtime)  # A fraction would cost each file a header of its own.
        if os.name == "nt":  # Windows has no such bit to copy, and scripts must run.
            member.mode |= 0o111
        return member

    with writing(archive) as tar:
        for path in paths:
            tar.add(root / path, path, filter=anonymous)


def mirror(archive: Path, root: Path, *, with_git: bool) -> None:
    """Replaces `root` with the archive's one folder, without installed dependencies and caches.

    The agent wrote what is in the archive, so no path in it may lead outside `root`.
    """

    def wanted(path: PurePosixPath) -> bool:
        if ".git" in map(str.lower, path.parts) and not with_git:
            return False
        # A folder like node_modules counts as work only if the project itself has it.
        for depth, name in enumerate(path.parts, start=1):
            if f"{name}/" in BY_PRODUCTS and not os.path.lexists(
                root.joinpath(*path.parts[:depth])
            ):
                return False
        return True

    fresh = root.with_name(f"{root.name}.incoming")
    remove_tree(fresh)
    fresh.mkdir()
    with tarfile.open(archive, "r:") as tar:
        _extract(tar, fresh, wanted)
    if not with_git and (root / ".git").is_dir():
        (root / ".git").rename(fresh / ".git")
    remove_tree(root)
    fresh.rename(root)


def _extract(tar: tarfile.TarFile, root: Path, wanted: Callable[[PurePosixPath], bool]) -> None:
    links = []
    for member in tar:
        path = PurePosixPath(member.name.partition("/")[2])
        if not path.parts or not wanted(path):
            continue
        place = root / path
        if not Path(os.path.normpath(place)).is_relative_to(root) or ".." in path.parts:
            raise _escape(member)
        if member.isdir():
            place.mkdir(parents=True, exist_ok=True)
        elif member.issym():
            links.append((place, member))
        elif (member.isfile() or member.islnk()) and (content := tar.extractfile(member)):
            place.parent.mkdir(parents=True, exist_ok=True)
            with place.open("wb") as file:
                shutil.copyfileobj(content, file)
            place.chmod(0o755 if member.mode & 0o100 else 0o644)
    for place, member in links:  # Links are made last, so that no file is written through one.
        if not place.parent.resolve().is_relative_to(root.resolve()):
            raise _escape(member)
        place.parent.mkdir(parents=True, exist_ok=True)
        if os.name == "nt":  # On Windows, git too keeps a link as a plain file.
            place.write_bytes(os.fsencode(member.linkname))
        else:
            place.symlink_to(member.linkname)


def _escape(member: tarfile.TarInfo) -> ZeldaError:
    return ZeldaError(
        Code.CONTAINER_EXEC_FAILED,
        f"A path in the container's workspace leads outside it: {member.name!r}",
        "Nothing was written there. Read the transcript to see what the agent did.",
    )
