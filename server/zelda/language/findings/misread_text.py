"""Reports text that is valid YAML, but does not mean what it shows."""

import re
from collections.abc import Iterator
from functools import cache

from zelda.config.models import Suite
from zelda.config.validation.keys import vocabulary_of
from zelda.errors import Code
from zelda.language.sources import Source
from zelda.yamldoc.blocks import prose_block
from zelda.yamldoc.document import Document, Node
from zelda.yamldoc.editing import QUOTE_IT, QUOTE_TITLE, quoted, quoting_fix
from zelda.yamldoc.finding import Edit, Finding, Fix, KeyPath, Span
from zelda.yamldoc.lines import indent_of, line_around

_PROSE = ("prompt", "acceptanceCriteria", "summary")
_COMMANDS = ("buildCommand", "testCommand", "setupCommand", "staticAnalysis")

_COMMENT = re.compile(r"([ \t]+)(#[^\r\n]*)")
_REMARK = re.compile(r"#+(?:\s|$)|#(?:todo|fixme|note|xxx|noqa)\b", re.IGNORECASE)
# No sentence ends with one of these, so the comment after it is the sentence's rest.
_CUT_SHORT = re.compile(r"\b(?:the|an?|with|of|by|issue|pr|ticket)$", re.IGNORECASE)
_QUOTED = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'[^']*'""")
_ANCHOR = re.compile(r"&([\w-]+)(?=[ \t]+[^\s\"'|>!#])")
_ALIAS = re.compile(r"\*([\w-]+)")
# Zelda keeps these as text, because JSON has no such numbers.
_SPECIAL_NUMBER = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)|[-+]?[\d.]+[eE]\+?\d{3,}")
_JOINED_ITEM = re.compile(r"[\r\n]( +)- ")


def misread_text(source: Source, document: Document) -> Iterator[Finding]:
    text = document.text
    aliases = cache(lambda: set(_ALIAS.findall(text)))
    for path, node in _suspects(document):
        anchor = _ANCHOR.match(text, node.start)
        if anchor and anchor[1] not in aliases():
            message = f"YAML reads {anchor[0]} as an anchor, and drops it from the text"
            fix = quoting_fix(text, node.start)
            yield _warning(message, QUOTE_IT, Span(*anchor.span()), path, fix)
        elif _SPECIAL_NUMBER.fullmatch(node.value):
            message = f"YAML reads {node.value} as a number, not as text"
            fix = Fix(QUOTE_TITLE, (Edit(node.span, quoted(node.value)),))
            yield _warning(message, QUOTE_IT, node.span, path, fix)
        elif (comment := _COMMENT.match(text, node.end)) and _is_text(comment, node, path):
            lost = Span(comment.start(2), comment.start(2) + len(comment[2].rstrip()))
            message = "YAML reads ' #' as the start of a comment, so the text loses its end"
            remedy = "Put the whole text in quotes. A comment starts with '# ' after two spaces."
            fix = _as_block(document, path) or quoting_fix(text, node.start, lost.start + 1)
            yield _warning(message, remedy, lost, path, fix)
        elif len(path) > 1 and (joined := _JOINED_ITEM.search(text, node.start, node.end)):
            indent = " " * indent_of(text, line_around(text, node.start))
            if joined[1] == indent:
                continue  # It was joined only in the mended text, whose fault has its own finding.
            fix = Fix("Line it up with the item above", (Edit(Span(*joined.span(1)), indent),))
            message = "this item is indented too far, so YAML joins it to the one above"
            dash = Span(joined.end(1), joined.end(1) + 1)
            yield _warning(message, f"{fix.title}.", dash, path, fix)


def _suspects(document: Document) -> Iterator[tuple[KeyPath, Node]]:
    """Yields the unquoted texts whose value is not exactly what their line shows."""
    text = document.text
    blamed = {finding.span.start for finding in document.findings}
    for name in (*_PROSE, *_COMMANDS):
        value = document.get(name)
        for index, node in enumerate(value.items or [value] if value else ()):
            if node.style or not isinstance(node.value, str):
                continue
            differs = node.end - node.start != len(node.value) or _SPECIAL_NUMBER.match(node.value)
            if (differs or text.startswith((" ", "\t"), node.end)) and node.start not in blamed:
                blamed.add(node.start)
                yield ((name,) if node is value else (name, index)), node


def _as_block(document: Document, path: KeyPath) -> Fix | None:
    key = document.locate(path)[0]
    if path != ("prompt",) or not key:
        return None
    header = line_around(document.text, key.start)
    block = prose_block(document.text, header, vocabulary_of(Suite))
    return block.fix if block else None


def _is_text(comment: re.Match[str], node: Node, path: KeyPath) -> bool:
    """Tells whether what YAML reads as a comment was probably meant as part of the value."""
    if path[0] in _COMMANDS:
        # The shell would drop the comment too, unless it stands inside the command's quotes.
        return bool({"'", '"'} & set(_QUOTED.sub("", node.value)))
    if comment[2][1:2].isdigit() or node.value.count('"') % 2 or node.value.count("`") % 2:
        return True
    is_remark = _REMARK.match(comment[2]) and not _CUT_SHORT.search(node.value[-12:])
    return comment[1] == " " and not is_remark


def _warning(message: str, remedy: str, span: Span, path: KeyPath, fix: Fix | None) -> Finding:
    return Finding(Code.TEXT_MISREAD, message, remedy, span, path, "warning", fix)
