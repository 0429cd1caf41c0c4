"""The snapshot store heals after a crash, and `clean` drops from it only what nothing needs."""

import json
import os
import random
import shutil

import pytest

from tests.fake_agent import project_with
from tests.machine import LOCAL, suite, write
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project, load_suites
from zelda.process import execute
from zelda.records.evaluation import EvaluationSpec
from zelda.records.results import Results
from zelda.runs.plan import Plan
from zelda.runs.pruning import prune_snapshots
from zelda.workspace.places import note_results_folder, open_store, throwaway_store, using_store
from zelda.workspace.project_snapshot import snapshot_project
from zelda.workspace.workspace import Workspace, make_seed, read_files

FILES = {"zelda/test-a.yaml": suite(hiddenTests=["t"]), "zelda/a/t": "hidden", "src/a": "code"}
LARGE = 200_000


async def planned(root, store=None):
    project = load_project(root)
    snapshot = await snapshot_project(project, DEFAULT_AGENT.layout, execute, store)
    with snapshot.history(print) as history:
        origin = await snapshot.provenance(load_suites(project)[0], history)
    return EvaluationSpec.of(origin, "local", scripted=True)


async def workspace_from(root, cell):
    store, origin = open_store(root, execute), cell.provenance
    seed = await make_seed(store, origin.workspace_tree, root.parent / "seed")
    await (workspace := Workspace(root.parent / "workspace", "w", "", execute)).create(seed)
    assert (await read_files(store, origin.hidden_tests))["t"].content == b"hidden"
    assert await store.changes(origin.snapshot, origin.workspace_tree)
    return workspace.root


def save(root, cell):
    results = Results(load_project(root).results_dir)
    results.save(cell.new_evaluation(id := results.new_evaluation_id("a")))
    return results.path(id) / "result.json"


def change_data(root, seed):
    write(root, {"data": (content := random.Random(seed).randbytes(LARGE))})
    return content


async def pruned(root):
    return await prune_snapshots(load_project(root), execute)


def emptied(content):
    return b""


def halved(content):
    return content[: len(content) // 2]


def zeroed(content):
    return bytes(len(content))


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("index", emptied),
        ("index", halved),
        ("index", lambda content: content.replace(b"src/a", b"src/b")),
        ("HEAD", emptied),
        ("config", zeroed),
        ("refs/tree-*", emptied),
        ("objects/??/*", emptied),
        ("objects/??/*", halved),
        ("objects/??/*", None),
        ("objects/pack/*", None),
        ("objects/pack/*.pack", halved),
        ("objects/pack/*.idx", emptied),
        ("objects/pack/*", zeroed),
    ],
)
async def test_a_damaged_store_fails_no_run(tmp_path, pattern, damage):
    root = project_with(tmp_path, FILES)
    for file in ("src/a", "zelda/a/t"):  # git reads a file again if it is as new as the index.
        os.utime(root / file, (1, 1))
    before, store = await planned(root), root / ".zelda/snapshots"
    files = list(store.glob(pattern))
    assert files
    for file in files:
        content = file.read_bytes()
        file.unlink()
        if damage:
            file.write_bytes(damage(content))
    write(store, {"index.lock": "", "packed-refs": "torn", "objects/pack/tmp_pack_1": "PACK"})

    assert await planned(root) == before
    assert (await workspace_from(root, before) / "src/a").read_text() == "code"


async def test_a_pack_that_lost_its_index_keeps_the_code_of_earlier_results(tmp_path):
    root = project_with(tmp_path, FILES)
    content, earlier = change_data(root, 1), await planned(root)
    for index in root.glob(".zelda/snapshots/objects/pack/*.idx"):
        index.unlink()
    change_data(root, 2)
    await planned(root)
    assert (await workspace_from(root, earlier) / "data").read_bytes() == content


async def test_clean_drops_what_no_result_or_plan_needs(tmp_path):
    root = project_with(tmp_path, FILES)
    contents, cells = [], []
    for seed in range(4):
        contents.append(change_data(root, seed))
        cells.append(await planned(root))
    save(root, cells[1])  # Its other files share a pack with the first data, which is dropped.
    Plan(cells=[cells[2]]).save(Results(root / ".zelda/runs").new_run().plan)

    assert 2 * LARGE < (await pruned(root)).freed_bytes < 2.1 * LARGE
    assert (await pruned(root)).freed_bytes == 0
    assert await planned(root) == cells[3]
    for kept in (1, 2, 3):
        assert (await workspace_from(root, cells[kept]) / "data").read_bytes() == contents[kept]


async def test_clean_keeps_what_a_field_unknown_to_it_names(tmp_path):
    root = project_with(tmp_path, FILES)
    file, store = save(root, await planned(root)), open_store(root, execute)
    named, unnamed = await store.write_blob(b"named"), await store.write_blob(b"unnamed")
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"later": [{"blob": named}]}))
    await pruned(root)
    assert await store.kinds([named, unnamed]) == {named: "blob"}


async def test_clean_keeps_what_an_earlier_results_folder_needs(tmp_path):
    root = project_with(tmp_path, FILES | {"zelda.config.yaml": LOCAL + "resultsDir: ../out"})
    save(root, cell := await planned(root))
    note_results_folder(root, tmp_path / "out")
    write(root, {"zelda.config.yaml": LOCAL})
    assert (await pruned(root)).refusal is None
    shutil.rmtree(tmp_path / "out")
    assert "out is missing" in (await pruned(root)).refusal
    assert (await workspace_from(root, cell)).is_dir()


@pytest.mark.parametrize("name", ["result.json", "result.previous.json", "plan.json"])
async def test_clean_drops_nothing_while_a_result_cannot_be_read(tmp_path, name):
    root = project_with(tmp_path, FILES)
    cell = await planned(root)
    write(root, {f".zelda/runs/one/{name}": '{"provenance": {"snaps'})
    assert name in (await pruned(root)).refusal
    assert (await workspace_from(root, cell)).is_dir()


async def test_clean_drops_nothing_during_a_launch(tmp_path):
    root = project_with(tmp_path, FILES)
    with using_store(root, execute):
        cell = await planned(root)
        assert "using them" in (await pruned(root)).refusal
        assert (await workspace_from(root, cell)).is_dir()
    write(root, {".zelda/snapshots/users/killed": ""})
    assert (await pruned(root)).freed_bytes > 0


async def test_a_throwaway_store_leaves_nothing(tmp_path):
    root = project_with(tmp_path, FILES)
    with using_store(root, execute):
        await planned(root)
    before = set(root.glob(".zelda/**/*"))
    change_data(root, 1)
    with throwaway_store(root, execute) as store:
        await planned(root, store)
    assert set(root.glob(".zelda/**/*")) == before
