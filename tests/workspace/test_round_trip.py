import asyncio
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.machine import write
from tests.trees import agents_tree
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project
from zelda.errors import ZeldaError
from zelda.process import Completed, execute
from zelda.records.files import write_atomically
from zelda.workspace.apply import apply_patch
from zelda.workspace.places import open_store
from zelda.workspace.project_snapshot import snapshot_project
from zelda.workspace.workspace import Workspace, make_seed

names = st.sampled_from(["a", "b c", "ü", '"q"', "-x", "tab\there", "new\nline"])
contents = st.binary(max_size=12) | st.sampled_from([b"a\r\n", b"same\n" * 20, b"diff --git a b\n"])
files = st.tuples(contents, st.sampled_from([0o644, 0o755])) | st.sampled_from(["a", "../out"])
trees = st.dictionaries(
    names, files | st.dictionaries(names, files, min_size=1, max_size=2), max_size=4
)


def plant(folder, tree):
    folder.mkdir(exist_ok=True)
    for name, node in tree.items():
        if isinstance(node, dict):
            plant(folder / name, node)
        elif isinstance(node, str):
            (folder / name).symlink_to(node)
        else:
            (folder / name).write_bytes(node[0])
            (folder / name).chmod(node[1])


def read(path):
    if path.is_symlink():
        return str(path.readlink())
    if path.is_dir():
        return {child.name: read(child) for child in path.iterdir()}
    return path.read_bytes(), path.stat().st_mode & 0o755


async def worked_on(folder, before, after):
    root = write(folder / "project", {"zelda.yaml": ""})
    plant(root / "src", before)
    start, store = (
        await snapshot_project(load_project(root), DEFAULT_AGENT.layout, execute),
        open_store(root, execute),
    )
    workspace = Workspace(folder / "place", "project", "", execute)
    await workspace.create(await make_seed(store, await agents_tree(start), folder / "seed"))
    shutil.rmtree(workspace.root / "src", ignore_errors=True)
    plant(workspace.root / "src", after)
    return store.over(root), await workspace.diff()


@pytest.mark.slow
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(trees, trees)
def test_snapshot_diff_and_apply_carry_any_tree(before, after):
    async def carry(folder):
        store, patch = await worked_on(folder, before, after)
        if patch:
            await apply_patch(patch, store, "", dry_run=False)
        source = store.work_tree / "src"
        return read(source) if source.exists() else {}

    with tempfile.TemporaryDirectory() as folder:
        assert asyncio.run(carry(Path(folder))) == after


async def test_a_disk_that_fills_halfway_through_apply_changes_nothing(tmp_path):
    before = {"a": (b"1", 0o644), "b c": (b"2", 0o755)}
    store, patch = await worked_on(tmp_path, before, {"a": (b"3", 0o644), "ü": (b"4", 0o644)})

    async def filling(command):
        done = await execute(command)
        return (
            done if "--check" in command.argv else Completed(128, stderr="No space left on device")
        )

    with pytest.raises(ZeldaError, match="No space"):
        await apply_patch(
            patch, type(store)(store.folder, filling, store.work_tree), "", dry_run=False
        )
    assert read(store.work_tree / "src") == before


def test_a_result_that_cannot_be_written_leaves_the_old_one_whole(tmp_path):
    resource = pytest.importorskip("resource")
    write_atomically(tmp_path / "result.json", b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            write_atomically(tmp_path / "result.json", b"x" * 2000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert read(tmp_path) == {"result.json": (b"old", 0o644)}
