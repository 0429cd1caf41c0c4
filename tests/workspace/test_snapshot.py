import os

from tests.machine import commit_all, git, write
from tests.trees import agents_tree
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project
from zelda.process import execute
from zelda.workspace.places import open_store
from zelda.workspace.project_snapshot import snapshot_project


async def captured(root):
    start = await snapshot_project(load_project(root), DEFAULT_AGENT.layout, execute)
    store = open_store(root, execute)
    entries = await store.entries(await agents_tree(start))
    contents = await store.read_blobs([entry.blob for entry in entries.values()])
    return dict(zip(entries, contents, strict=True)), start.warnings


def project(root, files, config=""):
    return commit_all(write(root, {"zelda.config.yaml": config, **files}))


async def test_a_second_snapshot_follows_every_kind_of_change(tmp_path):
    root = project(tmp_path, {"edited": "1", "deleted": "", "was-file": "", "later-ignored": ""})
    git(root, "rm", "-q", "--cached", "later-ignored")
    await captured(root)
    (root / "deleted").unlink()
    (root / "was-file").unlink()
    write(root, {"edited": "2", "was-file/new": "", ".gitignore": "later-ignored"})

    files, _ = await captured(root)

    assert files.keys() == {"zelda.config.yaml", "edited", "was-file/new", ".gitignore"}
    assert files["edited"] == b"2"


async def test_secrets_results_and_personal_files_stay_out_even_when_tracked(tmp_path):
    private = [".env", "app/.env", ".env.local", "out/x/result.json", "CLAUDE.local.md"]
    private += [".claude/settings.local.json", "zelda/test-a.yaml", "zelda/test-a.yml"]
    root = project(tmp_path, dict.fromkeys([*private, ".env.example"], ""), "resultsDir: out")

    files, _ = await captured(root)

    assert files.keys() == {"zelda.config.yaml", ".env.example"}


async def test_filters_and_line_endings_leave_the_bytes_alone(tmp_path):
    attributes = "*.bin filter=lfs\n*.txt text eol=lf\n"
    root = project(tmp_path, {".gitattributes": attributes, "a.bin": b"\0real", "a.txt": "a\r\n"})
    git(root, "config", "filter.lfs.clean", "echo pointer")

    files, _ = await captured(root)

    assert (files["a.bin"], files["a.txt"]) == (b"\0real", b"a\r\n")


async def test_an_ignored_set_up_file_is_a_warning_until_setup_paths_lists_it(tmp_path):
    files = {".gitignore": ".claude/\nnotes.md\n", ".claude/rules/a.md": "", "notes.md": ""}
    root = project(tmp_path, {**files, "CLAUDE.md": "See @notes.md"})

    files, warnings = await captured(root)
    assert ".claude/rules/a.md" not in files
    assert [warning.split(",")[0] for warning in warnings] == [
        "git ignores .claude",
        "git ignores notes.md",
    ]

    write(root, {"zelda.config.yaml": "setupPaths: [.claude, notes.md, gone]"})
    files, warnings = await captured(root)
    assert {".claude/rules/a.md", "notes.md"} < files.keys()
    assert len(warnings) == 1 and "gone" in warnings[0]


async def test_an_ignored_folder_of_personal_settings_is_no_warning(tmp_path):
    root = project(tmp_path, {".gitignore": ".claude/\n", ".claude/settings.local.json": "{}"})
    assert (await captured(root))[1] == []


async def test_an_absolute_link_never_leads_back_to_the_users_files(tmp_path):
    root = project(tmp_path, {"src/a": ""})
    (root / "link").symlink_to(root / "src/a")
    assert (await captured(root))[0]["link"] == b"src/a"


async def test_a_project_that_its_repository_ignores_stands_alone(tmp_path):
    commit_all(write(tmp_path, {".gitignore": "work/", "dotfile": ""}))
    root = write(tmp_path / "work", {"zelda.config.yaml": "", "a": "", "node_modules/b": ""})
    assert (await captured(root))[0].keys() == {"zelda.config.yaml", "a"}


async def test_a_name_that_is_not_utf_8_survives(tmp_path):
    name = os.fsdecode(b"caf\xe9")
    assert name in (await captured(project(tmp_path, {name: ""})))[0]


async def test_only_the_listed_hidden_tests_are_kept_from_the_agent(tmp_path):
    suites = {"tests/test-a.yaml": "hiddenTests: [deep]", "tests/test-b.yaml": "# hiddenTests: [t]"}
    tests = dict.fromkeys(["tests/a/deep/t", "tests/a/deeper", "tests/b/t"], "")
    files, _ = await captured(project(tmp_path, suites | tests, "testDir: tests"))
    assert files.keys() == {"zelda.config.yaml", "tests/a/deeper", "tests/b/t"}


async def test_results_among_the_projects_files_stay_out(tmp_path):
    files = dict.fromkeys(["a-1/result.json", "a-1/changes.patch", "RUN-1/run.yaml", "src/a"], "")
    found, _ = await captured(project(tmp_path, files, "resultsDir: ."))
    assert found.keys() == {"zelda.config.yaml", "src/a"}
