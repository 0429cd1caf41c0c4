"""Which pieces a trim tests, and why it leaves the others alone."""

import asyncio
import json

import pytest

from tests.fake_agent import project_with
from tests.machine import LOCAL, tested_by
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project, load_suites
from zelda.errors import ZeldaError
from zelda.experiment.trim.candidates import TrimScope, plan_trim
from zelda.process import execute
from zelda.workspace.project_snapshot import snapshot_project

HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
FILES = {
    "CLAUDE.md": "## Lint\nRun make\nlint last.\n## Keys\nDo **not** print keys.\n"
    "## Tools\nUse uv.\n## More\n@docs/more.md\n## Notes\nNothing is known, whenever you ask.\n",
    "docs/more.md": "Don't touch gen/.\n",
    ".claude/settings.json": json.dumps(HOOKS),
    ".claude/rules/go.md": "---\npaths: ['**/*.go']\n---\nWrap errors.\n",
    ".claude/skills/ship/SKILL.md": "---\ndescription: Go\ndisable-model-invocation: true\n---\n",
    "zelda/test-a.yaml": tested_by("true"),
    "zelda.config.yaml": f"""{LOCAL}expect:
  - {{name: lint, instruction: run make lint last, must: {{run: make lint}}}}
  - {{name: uv, instruction: Use uv, never: {{run: pip}}}}
""",
}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    project = load_project(project_with(tmp_path_factory.mktemp("trim"), FILES))
    start = asyncio.run(snapshot_project(project, DEFAULT_AGENT.layout, execute))

    def plan(**scope):
        with start.history(print) as history:
            suites = load_suites(project)
            return asyncio.run(plan_trim(start, history, suites, TrimScope(**scope), None))

    return plan


def varied(plan):
    return [piece.id for piece in plan.design.varied]


def test_guards_importers_and_what_cannot_load_are_left_alone(plan):
    made = plan()
    assert {piece.id: piece.held for piece in made.design.pieces} == {
        "CLAUDE.md#Lint": None,
        "CLAUDE.md#Notes": None,
        ".claude/rules/go.md": None,
        "CLAUDE.md#Keys": "guard",
        "CLAUDE.md#Tools": "guard",
        "docs/more.md": "guard",
        ".claude/settings.json#hooks/Stop/0": "guard",
        "CLAUDE.md#More": "pinned",  # The guard that it imports would go with it.
        ".claude/skills/ship/SKILL.md": "unreachable",
    }
    tied = {piece.id: piece.expectations for piece in made.design.pieces if piece.expectations}
    assert tied == {"CLAUDE.md#Lint": ("lint",), "CLAUDE.md#Tools": ("uv",)}
    assert made.facts[".claude/rules/go.md"].needs == "a suite that works on **/*.go"


def test_choosing_a_file_tests_no_guard_and_a_pin_beats_all(plan):
    assert varied(plan(only=["CLAUDE.md"])) == ["CLAUDE.md#Lint", "CLAUDE.md#Notes"]
    chosen = plan(only=["Lint", "Notes"], guards=["Keys", "Tools"], keep=["Notes", "Tools"])
    assert varied(chosen) == ["CLAUDE.md#Lint", "CLAUDE.md#Keys"]


def test_a_mistyped_pin_and_an_empty_choice_are_refused(plan):
    with pytest.raises(ZeldaError, match="no piece 'Lnit'"):
        plan(keep=["Lnit"])
    with pytest.raises(ZeldaError, match="Keys: It forbids something") as refusal:
        plan(only=["Keys"])
    assert "--test-guard" in refusal.value.user_message
