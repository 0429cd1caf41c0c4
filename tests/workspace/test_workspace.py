import shutil

import pytest

from tests.machine import git, write
from tests.trees import agents_tree
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project
from zelda.process import execute
from zelda.workspace.patch import read_patch
from zelda.workspace.places import open_store
from zelda.workspace.project_snapshot import snapshot_project
from zelda.workspace.workspace import File, Workspace, make_seed

FILES = {
    "zelda.config.yaml": "",
    ".gitignore": "deps/\n",
    "a.txt": "one\n",
    "old name": "same\n" * 9,
}


@pytest.fixture
async def workspace(tmp_path):
    root = write(tmp_path / "project", FILES)
    start = await snapshot_project(load_project(root), DEFAULT_AGENT.layout, execute)
    made = Workspace(tmp_path / "place", "project", "", execute)
    await made.create(
        await make_seed(open_store(root, execute), await agents_tree(start), tmp_path / "seed")
    )
    return made


async def changes(workspace):
    return {change.path: change.change for change in read_patch(await workspace.diff())}


async def test_every_kind_of_change_is_in_the_diff(workspace):
    write(workspace.root, {"a.txt": "two\n", 'ü "q".bin': b"\0\1", "__pycache__/a.pyc": ""})
    (workspace.root / "old name").rename(workspace.root / "new name")
    (workspace.root / ".gitignore").unlink()

    assert await changes(workspace) == {
        "a.txt": "modified",
        'ü "q".bin': "added",
        "new name": "renamed",
        ".gitignore": "deleted",
    }


async def test_a_repository_that_the_agent_nests_is_content(workspace):
    git(write(workspace.root / "lib", {"x": "1"}), "init", "-q")
    assert await changes(workspace) == {"lib/x": "added"}


async def test_what_setup_installed_is_never_the_agents_work(workspace):
    write(workspace.root, {"deps/big": "", "generated": ""})
    await workspace.mark_baseline()
    write(workspace.root, {".gitignore": ""})
    assert await changes(workspace) == {".gitignore": "modified"}


async def test_an_agent_that_removes_everything_has_a_diff(workspace):
    shutil.rmtree(workspace.root)
    assert await changes(workspace) == dict.fromkeys(FILES, "deleted")


async def test_work_in_an_ignored_path_is_named(workspace):
    write(workspace.root, {"deps/mine.py": "", "src/__pycache__/a.pyc": ""})
    assert (await changes(workspace), workspace.left_out) == ({}, ["deps/"])


async def test_laying_files_never_writes_or_removes_through_a_link(workspace, tmp_path):
    outside, root = write(tmp_path / "outside", {"a": "mine", "b": "mine"}), workspace.root
    for name, target in {"tests": outside, "data": outside, "conftest.py": outside / "a"}.items():
        (root / name).symlink_to(target)

    await workspace.lay({"tests/a": File(b"ours"), "data/b": None, "conftest.py": File(b"ours")})

    assert [file.read_text() for file in outside.iterdir()] == ["mine", "mine"]
    assert (root / "tests/a").read_text() == (root / "conftest.py").read_text() == "ours"


async def test_laid_files_keep_their_kind_and_replace_what_is_in_their_way(workspace):
    root = write(workspace.root, {"run/old": "", "empty/last": ""})
    files = {
        "run": File(b"#!/bin/sh\n", "100755"),
        "a.txt/inner": File(b"inner"),
        "link": File(b"run", "120000"),
        "empty/last": None,
    }
    assert [change.path for change in workspace.changes_by(files)] == list(files)

    await workspace.lay(files)

    assert workspace.changes_by(files) == []
    assert (root / "link").stat().st_mode & 0o111 and not (root / "empty").exists()
