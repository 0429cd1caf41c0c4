"""Completion of what the schema cannot list: paths, commands, models, refs and evaluations."""

import json
import os
import subprocess
from dataclasses import replace

import pytest
from pydantic import Field

from tests.language.screen import PROJECT_FILE, RUN_FILE, SUITE_FILE, apply
from zelda.config.kinds import SUITE
from zelda.config.models import Section
from zelda.language.completion.complete import complete
from zelda.yamldoc.reader import read_document


def write(screen, files):
    for name, text in files.items():
        (screen.root / name).parent.mkdir(parents=True, exist_ok=True)
        (screen.root / name).write_text(text)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("testDir: $0", ["hooks/", "zelda/"]),
        ("resultsDir: .$0", [".hidden/"]),
        ("setupPaths:\n- $0", ["hooks/", "zelda/", PROJECT_FILE]),
        ("setupPaths: [a, 'hooks/F$0']", ["hooks/format.sh"]),
        ("setupPaths:\n  - hooks/format.sh/$0", []),
    ],
)
def test_paths(screen, text, labels):
    write(screen, {"hooks/format.sh": "", "hooks/lint.sh": "", ".hidden/a": ""})
    assert screen.completions(text) == labels


@pytest.mark.parametrize(
    "name", ["a, b", "it's", "1.0", "true", "#1", "a: b", '"a"', "買 い", "[a]"]
)
@pytest.mark.parametrize("text", ["setupPaths: [$0]", "setupPaths:\n- '$0'", 'setupPaths:\n- "$0'])
def test_an_accepted_path_reads_back_as_itself(screen, text, name):
    write(screen, {name: ""})
    assert read_document(screen.accept(name, text)).root.value == {"setupPaths": [name]}


def test_scripts_come_from_all_three_files_with_the_fitting_ones_first(screen):
    scripts = {"build": "tsc", "test": "vitest", "a b": "true"}
    makefile = ".PHONY: x\nCC := cc\nV ::= 1\nlint docs: a\n\techo a: b\n%.o: %.c\n"
    write(screen, {"package.json": json.dumps({"scripts": scripts}), "Makefile": makefile})
    write(screen, {"pyproject.toml": "[project.scripts]\nshop = 'a:b'\n[tool.ruff]\n"})
    write(screen, {"pnpm-lock.yaml": "", "uv.lock": ""})

    assert screen.completions("testCommand: $0", SUITE_FILE) == [
        "pnpm test",
        "pnpm run build",
        "pnpm run 'a b'",
        "make lint",
        "make docs",
        "uv run shop",
        "uv run ruff check .",
        "pnpm install --frozen-lockfile",
    ]
    assert screen.completions("buildCommand: $0", SUITE_FILE)[0] == "pnpm run build"
    assert screen.completions("staticAnalysis:\n  - $0", SUITE_FILE)[0] == "make lint"
    assert screen.completions("setupCommand: $0")[0] == "pnpm install --frozen-lockfile"


@pytest.mark.parametrize(
    ("typed", "result"),
    [
        ("make $0old # why", "make test # why"),
        ("cd api && ma$0", "cd api && make test"),
        ("'a; $0'", "'a; make test'"),
    ],
)
def test_a_command_replaces_only_the_one_being_typed(screen, typed, result):
    write(screen, {"Makefile": "test:\n"})
    assert screen.accept("make test", f"setupCommand: {typed}") == f"setupCommand: {result}"


@pytest.mark.parametrize("damaged", ["{", "[]", '{"scripts": 1}', "[" * 5000, "tool = 1"], ids=len)
def test_a_damaged_file_costs_only_its_own_scripts(screen, damaged):
    write(screen, {"package.json": damaged, "pyproject.toml": damaged, "Makefile": "all:\n"})
    assert "make all" in screen.completions("buildCommand: $0", SUITE_FILE)


def test_the_projects_models_follow_the_aliases(screen):
    write(screen, {PROJECT_FILE: "judgeModel: '@team/judge'"})
    text = "execution:\n  model: $0"
    assert screen.completions(text, SUITE_FILE) == ["sonnet", "opus", "haiku", "@team/judge"]
    assert screen.accept("@team/judge", text, SUITE_FILE).endswith('model: "@team/judge"')


def test_task_ids_are_stored_evaluations_newest_first(screen):
    ids = ["b-2026-02-01T09-00-00-000", "c-2026-01-20T09-00-00-000", "a-2026-01-15T09-00-00-000"]
    write(screen, {f".zelda/runs/{id}/result.json": "{}" for id in ids})
    assert screen.completions("tasks:\n- task_id: $0", RUN_FILE) == ids
    assert screen.completions("tasks: [{task_id: 01-15$0}]", RUN_FILE) == ids[2:]


class WithRef(Section):
    ref: str = Field(description="A commit.", json_schema_extra={"completes": "ref"})


def refs(screen, text):
    """Each label with the text after accepting it."""
    source, text, offset = screen.open(text, SUITE_FILE)
    offered = complete(replace(source, kind=replace(SUITE, model=WithRef)), text, offset)
    return {each.label: apply(text, each.edit) for each in offered}


def git(folder, command):
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    author = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *author, *command.split()], cwd=folder, env=env, check=True)


def test_refs_come_from_loose_and_packed_files_and_reach_linked_worktrees(screen, tmp_path):
    main = tmp_path / "main"
    (main / "app/zelda").mkdir(parents=True)
    (main / "app" / PROJECT_FILE).touch()
    for command in (
        "init -q -b main",
        "add .",
        "commit -qm First",
        "tag -am Release 1.0",
        "update-ref refs/remotes/origin/main HEAD",
        "pack-refs --all",
        "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main",
        "branch 1.0",
        "worktree add -q -b fix/total ../linked",
    ):
        git(main, command)

    for root in (main / "app", tmp_path / "linked/app"):
        there = replace(screen, root=root)
        offered = refs(there, "ref: $0")
        assert list(offered) == ["HEAD", "heads/1.0", "fix/total", "main", "1.0", "origin/main"]
        assert offered["1.0"] == 'ref: "1.0"'
        assert list(refs(there, "ref: tot$0")) == ["fix/total"]


def test_a_project_without_git_has_no_refs(screen):
    assert refs(screen, "ref: $0") == {}
