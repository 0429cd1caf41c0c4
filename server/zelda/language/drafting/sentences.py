"""Cuts Markdown into the sentences and the lines of shell that may each be an instruction."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

CODE = "§"
"""In the wording of a sentence, this and a number stand for each piece of code."""

_LONGEST_PARAGRAPH = 4000
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console")
# These are so often written without backticks that they count as code anyway.
_BARE = r"(?<![\w./-])(?:pip|uv|poetry|conda|npm|npx|pnpm|yarn|bun)(?![\w/-]|\.\w)"
_CODE = re.compile(rf"\[?(`+)(.+?)\1(?:\]\([^)\s]*\))?|({_BARE})", re.DOTALL)
_END = re.compile(r"(`+).+?\1|((?<!e\.g)(?<!i\.e)[.!?][*_]*\s+)", re.DOTALL)


@dataclass(frozen=True)
class Code:
    text: str
    line: int
    """This is counted from 0."""
    words: str
    """This is what the line holds of the sentence, as it is written."""


@dataclass(frozen=True)
class Sentence:
    wording: str
    """This is in lower case, on one line and without emphasis."""
    code: tuple[Code, ...]
    leads: tuple[str, ...]
    """These are the wordings of its heading, and of the lines that introduce its list or block."""
    is_listed: bool
    """It starts an item of a list, or is a line of a shell block."""


def sentences(text: str) -> Iterator[Sentence]:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().disable("inline").parse(text)
    # A lead is kept under the depth of what it introduces. The heading has the lowest.
    leads: dict[int, str] = {}
    for at, token in enumerate(tokens):
        if not token.map or token.type not in ("inline", "fence", "code_block"):
            continue
        if token.type != "inline":
            if token.info.strip().lower() in _SHELLS:
                above = tuple(lead for depth, lead in leads.items() if depth <= token.level + 1)
                first = token.map[0] + 1 if token.type == "fence" else token.map[0]
                yield from _shell_lines(token.content, first, above)
            continue
        content = token.content[:_LONGEST_PARAGRAPH]
        if tokens[at - 1].type == "heading_open":
            leads = {-1: _wording(content)}
            continue
        is_item = tokens[at - 2].type == "list_item_open"
        leads = {depth: lead for depth, lead in leads.items() if depth < token.level}
        found = list(_in_paragraph(content, token.map[0], tuple(leads.values()), is_item))
        yield from found
        if found and found[-1].wording.endswith(":"):
            leads[token.level] = found[-1].wording
        elif not is_item:
            leads[token.level] = ""


def _shell_lines(block: str, first: int, leads: tuple[str, ...]) -> Iterator[Sentence]:
    if "\\\n" in block:
        return
    for number, line in enumerate(block.split("\n"), first):
        command, _, comment = f" {line}".partition(" #")
        if command := command.strip().removeprefix("$ "):
            wording = f"{CODE}0 ({_wording(comment)})" if comment else f"{CODE}0"
            yield Sentence(wording, (Code(command, number, line.strip()),), leads, True)


def _in_paragraph(
    content: str, first: int, leads: tuple[str, ...], is_item: bool
) -> Iterator[Sentence]:
    ends = [found.end() for found in _END.finditer(content) if found[2]]
    for start, end in zip([0, *ends], [*ends, len(content)], strict=True):
        text, line = content[start:end], first + content.count("\n", 0, start)
        lines = text.split("\n")
        code = []
        for found in _CODE.finditer(text):
            down = text.count("\n", 0, found.start())
            written = " ".join((found[2] or found[3]).split())
            code.append(Code(written, line + down, lines[down].strip()))
        yield Sentence(_wording(text), tuple(code), leads, is_item and start == 0)


def _wording(text: str) -> str:
    numbers = iter(range(len(text)))
    marked = _CODE.sub(lambda _: f"{CODE}{next(numbers)}", text.replace(CODE, ""))
    return " ".join(re.sub(r"[*_]|^\[[ x]\]", "", marked).replace("’", "'").lower().split())
