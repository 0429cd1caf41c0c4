"""An instruction file is parsed section by section, and must read as it does whole."""

import pytest

from zelda.agents.claude_code.loading.markdown import read_markdown, sent_text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "mentioned"),
    [
        ("# A\n@a.md\n## @b.md\n- @c.md", ["a.md", "b.md", "c.md"]),
        ("```sh\n" + "# step\n@a.md\n" * 9 + "```\n# B\n@b.md\n# C\n@c.md", ["b.md", "c.md"]),
        ("<!--\n# A\n@a.md\n-->\n@b.md", ["b.md"]),
        ("- ```\n# The heading closes the item and its code\n@a.md", ["a.md"]),
        ("@a.md[r]\n# Links\n[r]: /page", ["a.md"]),
        ("@a.md[r]\n# Links", ["a.md[r]"]),
    ],
)
def test_a_heading_ends_only_what_it_ends_in_the_whole_file(text, mentioned, newline):
    text = text.replace("\n", newline)
    mentions = read_markdown(text).mentions
    assert [text[one.start :][: len(one.written)] for one in mentions] == mentioned


def test_a_comment_is_taken_out_wherever_its_section_has_moved():
    section = "# B\n<!-- Mine\n# still mine -->\nGo"
    assert sent_text(section) == "# B\n\nGo"
    assert sent_text(f"# A\nStop\n{section}") == "# A\nStop\n# B\n\nGo"
