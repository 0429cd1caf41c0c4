"""Repairing and pruning a store, with the real git and files damaged as a crash leaves them."""

from dataclasses import replace

import pytest

from zelda.errors import ZeldaError
from zelda.git import Entry, Store
from zelda.git.upkeep import is_whole, prune, repair
from zelda.process import Completed, execute


@pytest.fixture
def store(tmp_path):
    (made := Store(tmp_path / "store", execute)).create()
    return made


async def tree_of(store, content):
    indexed = store.over(store.folder.parent, store.folder.parent / "index")
    await indexed.put({"file": Entry("100644", await store.write_blob(content))})
    store.keep(tree := await indexed.write_tree())
    return tree


async def packed(store, *objects):
    """Moves these objects into a pack of their own, and returns its file."""
    earlier = set(store.folder.glob("objects/pack/*.pack"))
    await store.add_pack(objects)
    for id in objects:
        (store.folder / "objects" / id[:2] / id[2:]).unlink()
    (pack,) = set(store.folder.glob("objects/pack/*.pack")) - earlier
    return pack


def cut_short(file, size):
    file.chmod(0o644)
    file.write_bytes(file.read_bytes()[:size])


async def test_a_half_written_object_can_be_written_again(store):
    blob = await store.write_blob(b"text")
    cut_short(store.folder / "objects" / blob[:2] / blob[2:], 3)
    await repair(store)
    assert await store.read_blobs([await store.write_blob(b"text")]) == [b"text"]


async def test_a_lost_index_is_made_again_and_a_damaged_pack_is_put_aside(store):
    kept, lost = await store.write_blob(b"kept"), await store.write_blob(b"lost")
    cut_short((await packed(store, kept)).with_suffix(".idx"), 0)
    cut_short(damaged := await packed(store, lost), 30)
    await repair(store)
    assert await store.kinds([kept, lost]) == {kept: "blob"}
    assert damaged.with_suffix(".damaged").exists() and not is_whole(damaged)


async def test_a_whole_pack_outlives_a_full_disk(store):
    async def full(command):
        return Completed(128, stderr="fatal: No space left on device")

    blob = await store.write_blob(b"kept")
    (await packed(store, blob)).with_suffix(".idx").unlink()
    await repair(replace(store, execute=full))
    await repair(store)
    assert await store.read_blobs([blob]) == [b"kept"]


async def test_pruning_keeps_all_that_is_wanted_and_nothing_else(store):
    wanted, unwanted = await tree_of(store, b"wanted"), await tree_of(store, b"unwanted")
    mixed, dropped, alone, spare = [await store.write_blob(bytes([n])) for n in range(4)]
    await packed(store, mixed, dropped)
    await packed(store, alone)
    await packed(store, spare)
    (store.folder / "tmp-left-over").mkdir()

    await prune(store, [wanted, mixed, alone, "1" * 40])

    left = await store.kinds([wanted, unwanted, mixed, dropped, alone, spare])
    assert set(left) == {wanted, mixed, alone}
    assert [ref.name for ref in store.folder.glob("refs/tree-*")] == [f"tree-{wanted}"]
    assert not (store.folder / "tmp-left-over").exists()
    await store.require_whole(wanted)
    with pytest.raises(ZeldaError):
        await store.require_whole(unwanted)


async def test_a_store_that_stops_borrowing_has_only_its_own(store, tmp_path):
    blob = await store.write_blob(b"lent")
    (borrower := Store(tmp_path / "borrower", execute)).create(borrow=store.folder)
    assert await borrower.kinds([blob]) == {blob: "blob"}
    borrower.stop_borrowing()
    assert await borrower.kinds([blob]) == {}
