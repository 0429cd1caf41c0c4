from markdown_it import MarkdownIt

from zelda.report.markdown import fenced, table
from zelda.report.text import visible

HOSTILE = "<script>x</script> [a](command:b) ![i](u) | **b** `c` <http://d>\n# h\n```\n<img>"


def test_control_codes_are_spelt_out():
    assert visible("\x1b]0;title\x07\r\n\u202e") == "\\x1b]0;title\\x07\n\\u202e"


def test_no_text_comes_alive_in_markdown():
    source = f"{table(['Text'], [[HOSTILE]])}\n\n{fenced(HOSTILE)}"
    tokens = MarkdownIt("commonmark").enable("table").parse(source)

    assert {child.type for token in tokens for child in token.children or []} == {"text"}
    assert [token.type for token in tokens].count("td_open") == 1
    assert tokens[-1].content == HOSTILE + "\n"
