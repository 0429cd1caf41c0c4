"""Repairs a store after a crash, and removes the objects that are no longer needed."""

import contextlib
import hashlib
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from zelda.errors import ZeldaError
from zelda.git.store import Store

_CHECKSUM_BYTES = 20


async def repair(store: Store) -> None:
    """Takes half-written objects out of git's sight, so that git can write them again.

    git never replaces a file that has the right name, even if it cannot read that file.
    """
    for _, file in _loose_objects(store):
        try:
            zlib.decompress(file.read_bytes())
        except zlib.error:
            _remove(file)
    for pack in store.folder.glob("objects/pack/pack-*.pack"):
        if not _matches_its_index(pack):
            _remove(pack.with_suffix(".idx"))
            try:
                await store.index_pack(pack)
            except ZeldaError:
                # A full disk also makes that fail, so a pack that is whole stays for the next try.
                if not is_whole(pack):
                    pack.replace(pack.with_suffix(".damaged"))


def is_whole(file: Path) -> bool:
    """Tells whether a pack or an index ends with the checksum of its content."""
    digest = hashlib.sha1(usedforsecurity=False)
    try:
        with file.open("rb") as stream:
            left = file.stat().st_size - _CHECKSUM_BYTES
            while left > 0 and (chunk := stream.read(min(left, 1 << 20))):
                digest.update(chunk)
                left -= len(chunk)
            return stream.read() == digest.digest()
    except OSError:
        return False


async def prune(store: Store, wanted: Iterable[str]) -> None:
    """Removes everything but these objects and their content. Ids that it lacks are ignored.

    Nobody may write to the store meanwhile. If this is cut short, nothing wanted is lost.
    """
    await repair(store)
    roots = await store.kinds(wanted)
    needed = await store.reachable(roots)
    trees = {id for id, kind in roots.items() if kind == "tree"}
    for ref in store.folder.glob("refs/tree-*"):
        if ref.name.removeprefix("tree-") not in trees:
            _remove(ref)
    _remove(store.folder / "packed-refs")
    for leftover in ("tmp*", "objects/*/tmp_*", "objects/pack/*.damaged"):
        for path in list(store.folder.glob(leftover)):
            _remove(path)
    for id, file in _loose_objects(store):
        if id not in needed:
            _remove(file)

    mixed: dict[Path, set[str]] = {}
    for pack in list(store.folder.glob("objects/pack/pack-*.pack")):
        held = await store.objects_in(pack)
        if held.isdisjoint(needed):
            _remove_pack(pack)
        elif not held <= needed:
            mixed[pack] = held & needed
    # Copying takes room, so it comes after all that frees room without any.
    for pack, kept in mixed.items():
        await store.add_pack(kept)
        _remove_pack(pack)
    for tree in trees:
        store.keep(tree)


def _loose_objects(store: Store) -> Iterator[tuple[str, Path]]:
    for file in list(store.folder.glob("objects/??/[0-9a-f]*")):
        yield file.parent.name + file.name, file


def _matches_its_index(pack: Path) -> bool:
    """Compares the pack's checksum with the copy at the end of its index, reading little else."""
    try:
        ours, theirs = (
            _ending(file, 2 * _CHECKSUM_BYTES) for file in (pack, pack.with_suffix(".idx"))
        )
    except OSError:
        return False
    return any(ours) and ours[_CHECKSUM_BYTES:] == theirs[:_CHECKSUM_BYTES]


def _ending(file: Path, size: int) -> bytes:
    with file.open("rb") as stream:
        stream.seek(-size, os.SEEK_END)
        return stream.read()


def _remove_pack(pack: Path) -> None:
    for file in sorted(pack.parent.glob(f"{pack.stem}.*")):
        _remove(file)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
        return
    with contextlib.suppress(FileNotFoundError):
        path.chmod(0o644)  # git's files are read-only, and Windows does not remove such a file.
        path.unlink()
