"""Sub-sections, hooks and plugins are pieces, and any set of pieces can be left out."""

import json

import pytest

from tests.experiment.sides import lay_out
from tests.machine import commit_all, write
from tests.setup.reading import read
from zelda.errors import ZeldaError
from zelda.setup.pieces import pieces, pieces_at_any_depth, without

SETTINGS = ".claude/settings.json"
PARTS = [f"### P{n}\r\nThe words of part {n}.\r\n" for n in range(10)]
FILES = {
    "CLAUDE.md": "## A\r\na\r\n### Small\r\ns\r\n## Big\r\nOpening.\r\n" + "".join(PARTS),
    SETTINGS: '{\n\t"hooks": {"Stop": [{"n": 0},  {"n": 1}, {"n": 2}]},\n'
    '\t"enabledPlugins": {"a@m": true, "b@m": true, "off@m": false}\n}\n',
}


def left_out(*ids):
    setup = read(FILES)
    by_id = {piece.id: piece for piece in pieces_at_any_depth(setup)}
    return {file: text.decode() for file, text in without(map(by_id.get, ids), setup).items()}


@pytest.fixture
def project(tmp_path):
    return lambda files: commit_all(write(tmp_path / "p", {"zelda.config.yaml": "", **files}))


def test_a_section_that_is_most_of_its_file_is_listed_as_its_parts():
    assert [piece.id for piece in pieces(read(FILES)) if piece.kind != "file"] == [
        "CLAUDE.md#A",
        "CLAUDE.md#Big/",
        *(f"CLAUDE.md#Big/P{n}" for n in range(10)),
        *(f"{SETTINGS}#hooks/Stop/{n}" for n in range(3)),
        "plugin:a@m",
        "plugin:b@m",
    ]


def test_a_set_of_pieces_goes_and_the_rest_stays_byte_for_byte():
    hooks = [f"{SETTINGS}#hooks/Stop/{n}" for n in (0, 2)]
    assert left_out("CLAUDE.md#A/Small", "CLAUDE.md#Big/P3", *hooks, "plugin:b@m") == {
        "CLAUDE.md": FILES["CLAUDE.md"].replace("### Small\r\ns\r\n", "").replace(PARTS[3], ""),
        SETTINGS: '{\n\t"hooks": {"Stop": [{"n": 1}]},\n'
        '\t"enabledPlugins": {"a@m": true, "off@m": false}\n}\n',
    }


def test_a_section_goes_whole_even_together_with_one_of_its_parts():
    rest = {"CLAUDE.md": "## A\r\na\r\n### Small\r\ns\r\n"}
    assert left_out("CLAUDE.md#Big") == left_out("CLAUDE.md#Big/P1", "CLAUDE.md#Big") == rest


async def test_an_ablation_takes_ids_of_any_depth(project):
    ids = ["CLAUDE.md#Big", "CLAUDE.md#A/Small", f"{SETTINGS}#hooks/Stop/1", "plugin:a@m"]
    laid = await lay_out(project(FILES), ablate=ids)
    assert list(laid.workspaces)[1:] == [f"without:{id}" for id in ids]
    assert "P1" not in laid.files("without:CLAUDE.md#Big")["CLAUDE.md"]
    settings = json.loads(laid.files(f"without:{ids[2]}")[SETTINGS])
    assert settings["hooks"] == {"Stop": [{"n": 0}, {"n": 2}]}


async def test_what_cannot_reach_the_model_gets_no_trials(project):
    root = project(
        {
            "CLAUDE.md": "## A\na\n## B\n<!-- b -->\n",
            "lib/AGENTS.md": "Nested.",
            ".claude/skills/s/SKILL.md": "---\ndisable-model-invocation: true\n---\nText.",
        }
    )
    assert list((await lay_out(root, ablate=[])).workspaces)[1:] == ["without:CLAUDE.md#A"]
    called = await lay_out(root, {"prompt": "/s now"}, ablate=[])
    assert "without:.claude/skills/s/SKILL.md" in called.workspaces
    with pytest.raises(ZeldaError, match="never reaches the model"):
        await lay_out(root, ablate=["lib/AGENTS.md"])
