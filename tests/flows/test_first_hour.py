"""A new user is always told what comes next, and needs a key only where a model is asked."""

import json

import pytest

from tests.machine import KEY, suite, tested_by, write

pytestmark = pytest.mark.flow


def test_each_result_ends_with_one_next_step(machine):
    project = machine.project(
        {
            "CLAUDE.md": "Be brief.\n",
            "zelda/test-a.yaml": tested_by("true"),
            "s.yaml": json.dumps({"agent": [{"say": "Done."}]}),
        }
    )
    id = machine.zelda(project, "run", "--scripted", "s.yaml", "--json").only["id"]
    commands = ["check", "audit", "config a", "run --dry-run", "list", "show", f"show {id}"]
    for command in [*commands, "report", f"apply {id}", "cancel", "clean"]:
        ran = machine.zelda(project, *command.split())
        said = ran.out + ran.err
        assert said.count("Next: ") == 1, said
        assert len(said.partition("Next: ")[2].splitlines()) <= 2, said


def test_rescore_needs_a_key_only_for_the_judge(machine):
    project = machine.project({"zelda/test-a.yaml": tested_by("false")})
    model = machine.serve()
    assert machine.zelda(project, "run", "--json").only["outcome"] == "failed"
    model.requests.clear()

    write(project, {"zelda/test-a.yaml": tested_by(f"! env | grep {KEY[:12]}")})
    assert machine.zelda(project, "rescore", "latest", "--json").only["outcome"] == "passed"
    assert not model.requests

    del machine.env["ANTHROPIC_API_KEY"]
    write(project, {"zelda/test-a.yaml": tested_by("false")})
    assert machine.zelda(project, "rescore", "latest", "--json").only["outcome"] == "failed"

    write(project, {"zelda/test-a.yaml": suite(metrics={"requirementFulfillment": True})})
    assert "API_KEY_MISSING" in machine.zelda(project, "rescore", "latest").err


def test_preview_names_what_the_agent_drops_and_still_exits_with_0(machine):
    project = machine.project(
        {
            "zelda/test-a.yaml": suite(),
            ".claude/settings.json": '{"permissions": {"allow": "Bash"}}',
            ".mcp.json": '{"mcpServers": {"docs": {"args": []}}}',
        }
    )
    ran = machine.zelda(project, "preview", "a", "--yes", "--json")

    assert ran.code == 0, ran.out
    places = [problem.partition(":")[0] for problem in ran.json["problems"]]
    assert places == [".claude/settings.json", ".mcp.json"], ran.out


def test_the_help_puts_each_question_above_its_command(machine):
    groups = machine.zelda(machine.home, "--help").out.split("\n\n")
    questions = [group.splitlines() for group in groups if "? (needs" in group]

    for lines, command in zip(questions, ["check", "audit", "run", "trim"], strict=True):
        assert command in [line.split()[0] for line in lines[1:]]
