import pytest

from tests.editing.screen import RUN_FILE, SUITE_FILE


@pytest.mark.parametrize(
    "text", ["execution:\n  back$0end: local", "execution: {backend: lo$0cal}"]
)
def test_hover_gives_meaning_values_and_default(screen, text):
    shown = screen.hover(text)
    assert "Where the agent and the checks execute" in shown
    assert "- `local`:" in shown
    assert "Default: `container`" in shown


def test_hover_reaches_into_lists(screen):
    assert "**task_id**" in screen.hover("tasks:\n  - task$0_id: a", RUN_FILE)


def test_hover_works_above_a_syntax_error(screen):
    assert "Default: `sonnet`" in screen.hover("judge$0Model: opus\ntestDir: 'open")


@pytest.mark.parametrize("text", ["unkn$0own: 1", "# pro$0mpt", "prompt: |\n  Some $0prose"])
def test_no_hover_away_from_known_keys(screen, text):
    assert screen.hover(text, SUITE_FILE) is None
