"""A few generated set-ups. `python -m tests.differential` tries as many as it is asked to."""

from dataclasses import replace

import pytest

from tests.differential import codex
from tests.differential.compare import disagreements, requests_of
from tests.differential.setups import Case, generate

pytestmark = pytest.mark.flow


@pytest.mark.parametrize("seed", [4, 9, 21, 46, 324, 537, 721])
def test_the_pieces_are_what_reaches_the_model(seed, tmp_path):
    case = generate(seed)
    assert disagreements(case, *requests_of(case, tmp_path)) == []


def test_a_disagreement_is_found_in_either_direction(tmp_path):
    case = Case({"CLAUDE.md": "MK1X\n\n<!-- MK2X -->", "a.py": "code"}, reads="a.py")
    misread = replace(case, files={"CLAUDE.md": "<!-- MK1X -->\n\nMK2X"})
    assert disagreements(misread, *requests_of(case, tmp_path)) == [
        "Claude Code sent MK1X of CLAUDE.md at the start",
        "Claude Code did not send MK2X of CLAUDE.md at the start",
    ]


@pytest.mark.parametrize("seed", [1, 9, 12])
def test_the_pieces_are_what_codex_sends(seed, tmp_path):
    case = codex.generate(seed)
    (opening,) = codex.requests_of(case, tmp_path)
    assert codex.disagreements(case, opening) == []
    assert codex.disagreements(case, ""), "a set-up that sends nothing would test nothing"
