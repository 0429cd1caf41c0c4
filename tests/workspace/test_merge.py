"""`apply` merges the agent's changes with the user's own edits since the run."""

import pytest

from tests.machine import write
from tests.records import changed
from tests.report.records import evaluation, patch, provenance, store
from zelda.agents.registry import DEFAULT_AGENT
from zelda.commands.apply import apply
from zelda.config.project import load_project
from zelda.errors import ZeldaError
from zelda.process import execute
from zelda.records.results import Results
from zelda.workspace.project_snapshot import snapshot_project

LINES = ["один", "two", "three", "four", "five"]


def text(end, **replaced):
    return "".join(replaced.get(line, line) + end for line in LINES).encode()


async def worked_on(root, end, **suite):
    write(root, {"zelda.yaml": "", "a": text(end), "b": "old\n"})
    project = load_project(root)
    start = await snapshot_project(project, DEFAULT_AGENT.layout, execute)
    origin = changed(provenance({}), workspace_tree=start.snapshot.tree)
    origin = origin.with_suite(origin.suite | suite)
    store(results := Results(project.results_dir), [evaluation(provenance=origin)])
    before, after = (
        text(end, **edit).decode().split("\n")[:-1] for edit in ({}, {"two": "theirs"})
    )
    work = patch("a", before, after) + patch("b", ["old"], ["new"])
    (results.path("e0") / "changes.patch").write_bytes(work)
    return project


@pytest.mark.parametrize("end", ["\n", "\r\n"])
async def test_an_edit_near_the_agents_line_is_merged(tmp_path, end):
    project = await worked_on(tmp_path, end)
    write(tmp_path, {"a": text(end, four="mine")})

    await apply(project, "e0", execute, dry_run=True)
    assert (tmp_path / "a").read_bytes() == text(end, four="mine")
    assert not (await apply(project, "e0", execute, dry_run=False)).conflicts
    assert (tmp_path / "a").read_bytes() == text(end, two="theirs", four="mine")
    assert (tmp_path / "b").read_text() == "new\n"
    with pytest.raises(ZeldaError, match="already"):
        await apply(project, "e0", execute, dry_run=False)


async def test_a_conflict_is_refused_unless_markers_are_asked_for(tmp_path):
    project = await worked_on(tmp_path, "\n")
    write(tmp_path, {"a": text("\n", three="mine")})

    with pytest.raises(ZeldaError, match=r"changed the same lines of a$"):
        await apply(project, "e0", execute, dry_run=False)
    assert (tmp_path / "b").read_text() == "old\n"
    applied = await apply(project, "e0", execute, dry_run=False, mark_conflicts=True)
    assert applied.conflicts == [tmp_path / "a"]
    both = "<<<<<<< your edit\ntwo\nmine\n=======\ntheirs\nthree\n>>>>>>> the agent\n"
    assert (tmp_path / "a").read_text() == f"один\n{both}four\nfive\n"


async def test_a_file_that_the_user_deleted_is_refused_on_one_line(tmp_path):
    project = await worked_on(tmp_path, "\n")
    (tmp_path / "a").unlink()
    with pytest.raises(ZeldaError, match=r"changed since the run \(a: No such file.*\)$"):
        await apply(project, "e0", execute, dry_run=False, mark_conflicts=True)
    assert (tmp_path / "b").read_text() == "old\n"


async def test_a_suite_on_earlier_code_does_not_blame_the_users_edits(tmp_path):
    project = await worked_on(tmp_path, "\n", ref="v1")
    (tmp_path / "a").unlink()
    with pytest.raises(ZeldaError, match="worked on the code at v1") as refusal:
        await apply(project, "e0", execute, dry_run=False)
    assert "stash" not in refusal.value.user_message
