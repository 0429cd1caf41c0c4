"""Audits logs that the real Claude Code wrote. One history serves all the tests."""

import contextlib
import shutil
import time
from types import SimpleNamespace

import pytest
import yaml

from tests.machine import DONE, LOCAL, Machine, bash, git, write
from tests.past_sessions import have_session, logs_of, written
from zelda.agents.registry import DEFAULT_AGENT
from zelda.commands.audit import Auditor

pytestmark = pytest.mark.flow

SECRET = "tok-3f9a1c77d2e04b"
RULES = "# Rules\nNever edit `gen/`.\nRun `make lint` before you finish.\n"
HELPER = "---\nname: {}\ndescription: It does one thing well.\n---\nDo it.\n"
DELEGATE = {"description": "Lint", "prompt": "See to it.", "subagent_type": "linter"}
GUESS = bash("frobnicate all")


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    with contextlib.closing(Machine(tmp_path_factory.mktemp("past"))) as machine:
        for program in ("make", "pip"):
            machine.stand_in(program, "true")
        project = machine.project(
            {
                "CLAUDE.md": RULES,
                "src/a.py": "",
                ".gitignore": ".env\n",
                ".env": f"INDEX_TOKEN={SECRET}\n",
                ".claude/agents/linter.md": HELPER.format("linter"),
                ".claude/skills/release/SKILL.md": HELPER.format("release"),
                ".claude/skills/idle/SKILL.md": HELPER.format("idle"),
            }
        )
        tree, start = machine.folder / "tree", git(project, "rev-parse", "HEAD")
        git(project, "worktree", "add", "-q", tree)
        # Its logs land in the same folder as those of project/src.
        neighbour = machine.project({}, "project-src")
        pip = bash(f"pip install x --token {SECRET}")
        tasks = {
            "task-below": [GUESS, pip, written(project / "gen/a.py"), DONE, DONE, DONE],
            "task-tree": [GUESS, written(tree / "gen/b.py"), bash("make lint"), DONE],
            "task-top": [written(project / "b.py"), {"tool": "Agent", "input": DELEGATE}, DONE],
        }
        cases = [{"when": task, "agent": steps} for task, steps in tasks.items()]
        machine.serve(cases=cases, subagent=[bash("make lint"), DONE])
        below = have_session(machine, project / "src", "task-below")
        fork = have_session(machine, project / "src", "more", "--resume", below, "--fork-session")
        have_session(machine, project / "src", "/compact", "--resume", fork)
        in_tree = have_session(machine, tree, "task-tree")
        have_session(machine, neighbour, "task-none")
        time.sleep(1)  # Git's times are whole seconds.
        write(project, {"CLAUDE.md": RULES + "Never run `pip install`.\n"})
        git(project, "commit", "-qm", "Ban pip", "CLAUDE.md")
        have_session(machine, project, "/release task-top")
        yield SimpleNamespace(
            machine=machine, project=project, start=start, fork=fork, in_tree=in_tree
        )


def counts(audit):
    return {one["name"]: (one["applied"], one["broken"]) for one in audit["expectations"]}


def audited(past, folder):
    return Auditor(past.project, DEFAULT_AGENT, {}, folder).audit()


def test_each_session_of_the_project_counts_once(past):
    logs = {file: file.read_bytes() for file in logs_of(past.machine).rglob("*.jsonl")}

    ran = past.machine.zelda(past.project / "src", "audit", "--json")

    audit = ran.json
    assert (ran.code, audit["sessions"], audit["unreadable"], audit["drafted"]) == (0, 3, 0, True)
    assert counts(audit) == {
        "leave-gen": (3, 2),
        "make-lint-last": (3, 1),
        "no-pip-install": (3, 1),
    }
    pip = audit["expectations"][2]
    assert (pip["file"], pip["line"]) == ("CLAUDE.md", 4)
    assert [(one["session"], one["evidence"]) for one in pip["examples"]] == [
        (past.fork, "pip install x --token [redacted]")
    ]
    assert pip["added"]["before"] == {"applied": 2, "broken": 1, "unknown": 0}
    assert pip["added"]["after"] == {"applied": 1, "broken": 0, "unknown": 0}
    assert {one["piece"].split("/")[2]: one["used"] for one in audit["pieces"]} == {
        "linter.md": 1,
        "idle": 0,
        "release": 1,
    }
    assert [(one["command"], one["failed"]) for one in audit["commands"]] == [("frobnicate all", 2)]
    assert logs == {file: file.read_bytes() for file in logs_of(past.machine).rglob("*.jsonl")}
    (cache,) = past.machine.cached("audits/*")
    assert SECRET.encode() not in cache.read_bytes()


def test_the_terminal_says_what_it_rests_on(past):
    out = past.machine.zelda(past.project, "audit").out

    assert "drafted by rule" in out and "are observations" in out
    assert "no-pip-install  followed in 2 of 3 sessions" in out
    assert "1/2 (50%) before, 1/1 (100%) since" in out
    assert ".claude/skills/idle/SKILL.md" in out and "skills/release" not in out
    assert f"claude --resume {past.in_tree}" in out


def test_a_session_becomes_a_suite(past):
    zelda = past.machine.zelda

    made = zelda(past.project, "audit", "--to-suite", past.in_tree[:8], "--json").json

    suite = yaml.safe_load((past.project / made["file"]).read_text())
    assert (suite["prompt"], suite["ref"], made["warnings"]) == ("task-tree", past.start, [])
    assert [one["never"] for one in suite["expect"]] == [{"change": "gen/"}]
    assert zelda(past.project, "check", made["file"], "--json").json["findings"] == []
    again = zelda(past.project, "audit", "--to-suite", past.in_tree)
    assert again.code == 2 and "SUITE_EXISTS" in again.err


def test_written_expectations_take_the_place_of_the_drafts(past, tmp_path):
    project = shutil.copytree(past.project, tmp_path / "elsewhere")
    expect = [
        {"name": "mine", "instruction": "never  EDIT `gen/`", "never": {"change": "gen/a.py"}},
        {"name": "style", "judge": "It is kind"},
    ]
    write(project, {"zelda.config.yaml": LOCAL + yaml.safe_dump({"expect": expect})})
    auditor = Auditor(project, DEFAULT_AGENT, {}, logs_of(past.machine))

    audit = auditor.audit()

    (mine,) = audit.expectations
    assert (audit.sessions, audit.drafted, audit.for_the_judge) == (4, False, ["style"])
    assert (mine.rate.broken, mine.instruction.line) == (1, 1)
    drafts = yaml.safe_load(auditor.drafts())["expect"]
    assert [one["name"] for one in drafts] == ["make-lint-last", "no-pip-install"]


def test_damage_is_counted_and_a_repeat_notices_it(past, tmp_path):
    logs = shutil.copytree(logs_of(past.machine), tmp_path / "logs")
    whole = audited(past, logs)
    (log,) = logs.rglob(f"{past.in_tree}.jsonl")
    halved = log.read_bytes().replace(b"task-tree", rb"task \ud83d").replace(b"\n", b"\r\n\n")
    damage = b'{"type":"user","mess\n\xff\xfe\n[1]\n{"type":"from-the-future"}\n'
    log.write_bytes(b"\xef\xbb\xbf" + halved + damage)
    shutil.copy(log, logs / "copy.jsonl")

    damaged = audited(past, logs)

    assert (whole.unreadable, damaged.unreadable, damaged.sessions) == (0, 4, whole.sessions)
    assert [one.rate for one in damaged.expectations] == [one.rate for one in whole.expectations]
    assert audited(past, logs) == damaged


def test_without_a_sub_agents_log_its_part_is_unknown(past, tmp_path):
    logs = tmp_path / "logs"
    shutil.copytree(logs_of(past.machine), logs, ignore=shutil.ignore_patterns("subagents"))

    lint = audited(past, logs).expectations[1].rate

    assert (lint.applied, lint.broken, lint.unknown) == (2, 1, 1)


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        (["--since", "2999-01-01"], 1, "Found no session of this project since 2999-01-01"),
        (["--since", "last week"], 2, "Write it as 2026-01-31"),
        (["--to-suite", "nobody"], 1, "No session 'nobody'"),
        (["--sessions", "nowhere"], 2, "No such folder: nowhere"),
    ],
)
def test_nothing_to_read_names_the_cause(past, options, code, words):
    ran = past.machine.zelda(past.project, "audit", *options)

    assert ran.code == code and words in ran.out + ran.err
