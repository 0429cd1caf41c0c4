"""Checks which files a plugin adds to the set-up, and what is said of one that cannot arrive."""

import json

import pytest

from tests.experiment.sides import differing, lay_out, snapshot
from tests.machine import write
from tests.plugins import catalogue, enabling, plugin, sub_agent
from zelda.agents.claude_code.hook_failures import cause_of_failure
from zelda.setup.faults import setup_faults

KIT = catalogue("team", "tools/", kit="./kit") | plugin("kit", "tools/kit/")
ON = enabling("kit@team", team="./tools")
CATALOGUE = "tools/.claude-plugin/marketplace.json"


async def setup_of(machine, files):
    return (await snapshot(machine.project(files))).setup


async def test_an_enabled_plugins_files_are_set_up_and_its_neighbours_are_not(machine):
    setup = await setup_of(machine, KIT | ON | {"tools/other/skills/s/SKILL.md": "", "tools/a": ""})

    assert setup.steering() == {*KIT, *ON} and not list(setup_faults(setup))


async def test_a_plugin_at_the_root_does_not_make_the_code_set_up(machine):
    files = catalogue("team", kit="./") | plugin("kit", "") | enabling("kit@team", team=".")
    files[".claude-plugin/plugin.json"] = json.dumps({"name": "kit", "commands": ["./more", "./"]})
    files["more/go.md"] = "Go."

    assert (await setup_of(machine, files | {"src/app.py": ""})).steering() == set(files)


async def test_a_catalogue_as_windows_saves_it_is_read(machine):
    saved = "\ufeff" + json.dumps(json.loads(KIT[CATALOGUE]), indent=2).replace("\n", "\r\n")

    assert (await setup_of(machine, KIT | ON | {CATALOGUE: saved})).steering() == {*KIT, *ON}


async def test_the_sides_differ_in_a_plugins_files_and_none_has_no_plugin(machine):
    project = machine.project(KIT | ON | {"code.py": "old"})
    edits = {"tools/kit/hooks/word": "New.", "tools/kit/commands/new.md": "New."}
    write(project, edits | {"code.py": "new"})

    before, bare = await lay_out(project, against="HEAD"), await lay_out(project, against="none")

    assert differing(*(files for (files,) in before.workspaces.values())) == set(edits)
    assert differing(*(files for (files,) in bare.workspaces.values())) == {*KIT, *ON, *edits}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (enabling("kit"), "NAME@MARKETPLACE"),
        (enabling("kit@claude-plugins-official"), '"repo": "anthropics/claude-plugins-official"'),
        (enabling("kit@team", team="../shared"), "not a relative path within the repository"),
        (enabling("kit@team", team={"source": "npm"}), 'whose source is "npm"'),
        (ON, f"{CATALOGUE} is missing"),
        (ON | {CATALOGUE: "{"}, "not valid JSON"),
        (ON | catalogue("team", "tools/", other="./kit"), "does not list it"),
        (ON | catalogue("team", "tools/", kit="./kit"), "tools/kit is missing"),
        ({".claude/settings.json": '{"permissions": {"defaultMode": "dontAsk"}}'}, "dontAsk"),
    ],
)
async def test_what_cannot_reach_the_agent_is_named(machine, files, words):
    (said,) = setup_faults(await setup_of(machine, files))

    assert said.startswith("The agent does not get") and words in said


async def test_a_person_is_asked_about_every_server_and_download_and_sees_no_password(machine):
    files = KIT | sub_agent("a", "mcpServers:", "- shared", "- db:", "    command: psql", "x: y")
    files |= enabling("kit@team", "b@far", team="tools", far="https://me:pw@example.com/far.git")
    setup = await setup_of(machine, files)

    download = "b@far (https://example.com/far.git)"
    assert [one.describe() for one in setup.outsiders(None)] == [
        "plugin:kit:own (sh)",
        "db (psql)",
        download,
    ]
    assert [one.describe() for one in setup.outsiders([])] == [download]


@pytest.mark.parametrize(
    ("event", "said", "has_failed"),
    [
        ("PreToolUse", "Use uv instead", False),
        ("PreToolUse", "python3: can't open file 'guard.py': [Errno 2] No such file", True),
        ("SessionStart", "No database", True),
    ],
)
def test_exit_code_2_is_a_refusal_only_from_a_hook_that_ran_and_can_refuse(event, said, has_failed):
    response = {"hook_event": event, "outcome": "error", "exit_code": 2, "stderr": said}

    assert cause_of_failure(response) == (f"exit code 2: {said}" if has_failed else None)
