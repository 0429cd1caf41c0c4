"""Explains faults in the syntax in plain words, and proposes repairs for each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from zelda.yamldoc.blocks import header_above, list_block, prose_block
from zelda.yamldoc.editing import KEY_LINE, QUOTE_IT, VALUE_PREFIX, apparent_value, quoting_fix
from zelda.yamldoc.finding import Edit, Fix, Span
from zelda.yamldoc.libyaml import SyntaxFault
from zelda.yamldoc.lines import indent_of, line_around, lines_below
from zelda.yamldoc.vocabulary import Vocabulary

_BAD_ESCAPE = "invalid escape in double quotes", "Use single quotes, or double the backslash."
# The first row whose words occur in libyaml's message applies.
_EXPLANATIONS = (
    ("mapping values are not allowed", "unexpected ':'", f"Check the indentation. {QUOTE_IT}"),
    ("could not find expected ':'", "expected 'key: value'", "Put ': ' after the key."),
    ("escape", *_BAD_ESCAPE),
    ("hexdecimal", *_BAD_ESCAPE),
    ("quoted scalar", "this quote is never closed", "Add the closing quote."),
    ("cannot start any token", "a value cannot start with this character", QUOTE_IT),
    ("',' or ']'", "expected ',' or ']' in this list", f"Close the list. {QUOTE_IT}"),
    ("',' or '}'", "expected ',' or '}' in this mapping", f"Close the mapping. {QUOTE_IT}"),
    ("expected key", "expected a key here", f"Line it up with the keys above. {QUOTE_IT}"),
    ("'-' indicator", "expected a list item here", f"Line it up with those above. {QUOTE_IT}"),
)
_LEADING = {
    "*": "YAML reads a leading '*' as an alias",
    "&": "YAML reads a leading '&' as an anchor",
    "!": "YAML reads a leading '!' as a tag",
    "[": "YAML reads a leading '[' as the start of a list",
    "{": "YAML reads a leading '{' as the start of a mapping",
    **{sign: f"YAML reads a leading '{sign}' as the start of a block" for sign in "|>"},
    **{sign: f"text cannot start with {sign} unless it is in quotes" for sign in "@`%,]}"},
    **dict.fromkeys("'\"", "the text goes on after its closing quote"),
}
# Text copied from a web page has such spaces before a key or after its colon.
_ODD_SPACE = re.compile(r" *(?:\w+:|-)?([\xa0\u202f\u3000][\xa0\u202f\u3000 ]*)")
_FIRST_CONTENT = re.compile(r"(?m)^\w")
_BAD_SEPARATOR = re.compile(r" *[A-Za-z_]\w*(:(?=[^\s/:])|[ \t]*=[ \t]*)")
_BARE_KEY = re.compile(r" *(\w+)(?:[ \t]+[^\s:=]|[ \t]*$)")
_TIGHT_DASH = re.compile(r" *(-)[^\s-]")
_CONFLICT = re.compile(r"<{7}.*?[\r\n]>{7}[^\r\n]*", re.DOTALL)
_WORD = re.compile(r"\S*")
_CLOSERS = {"[": "]", "{": "}"}


@dataclass(frozen=True)
class Repair:
    """Gives one possible explanation of a fault, with the edits that would remove it.

    Without a `title`, the edits only leave the faulty text out and are not offered as a fix.
    """

    message: str
    remedy: str
    span: Span
    edits: tuple[Edit, ...] = ()
    title: str | None = None

    def with_fix(self, fix: Fix) -> "Repair":
        return replace(self, edits=fix.edits, title=fix.title)


def explain_fault(text: str, fault: SyntaxFault) -> Repair:
    """Puts libyaml's own account of a fault in plain words, without any edits."""
    message, remedy = next(
        ((message, remedy) for words, message, remedy in _EXPLANATIONS if words in fault.message),
        (f"invalid YAML: {fault.message.partition(': ')[2]}", "Correct the YAML at this place."),
    )
    late = any(words in message for words in ("key: value", "never closed", "',' or"))
    start = fault.origin if late or fault.at == len(text) else fault.at
    return Repair(message, remedy, _word(text, start))


def repairs(text: str, fault: SyntaxFault, vocabulary: Vocabulary) -> Iterator[Repair]:
    """Yields the possible repairs, likeliest first. The caller takes the first one that works."""
    first, last = line_around(text, fault.origin), line_around(text, fault.at)
    lines = dict.fromkeys((first, last))
    for line in lines:
        yield from _foreign_characters(text, line)
    yield from _unclosed(text, fault, first)
    yield from _prose(text, fault, vocabulary)
    yield from _items(text, fault, first, vocabulary)
    for line in lines:
        yield from _separators(text, line, vocabulary)
    name = text[last.start : last.end].partition(":")[0].strip()
    is_key = KEY_LINE.match(text, *last) and vocabulary.may_be_key(name)
    if text.startswith(("'", '"'), fault.origin) or not is_key:
        yield from _unquoted(text, fault, first)
        yield from _misaligned(text, last)
    else:
        yield from _misaligned(text, last)
        yield from _unquoted(text, fault, first)
    # A first key without a true space after it reads as a text, and only the next key is a fault.
    if opening := _FIRST_CONTENT.search(text, 0, first.start):
        yield from _foreign_characters(text, line_around(text, opening.start()))
    yield from _skipping_lines(text, fault)


def _foreign_characters(text: str, line: Span) -> Iterator[Repair]:
    if _has_tab(text, line):
        block = [line, *takewhile(lambda below: _has_tab(text, below), lines_below(text, line))]
        indents = [Span(each.start, each.start + indent_of(text, each)) for each in block]
        for width in (2, 4):
            edits = tuple(Edit(at, text[at.start : at.end].expandtabs(width)) for at in indents)
            message, title = "YAML does not allow a tab here", "Indent with spaces"
            yield Repair(message, f"{title}.", indents[0], edits, title)
    if odd := _ODD_SPACE.match(text, *line):
        span = Span(*odd.span(1))
        message = f"U+{ord(odd[1][0]):04X} looks like a space, but YAML reads it as a letter"
        title = "Type an ordinary space"
        yield Repair(message, f"{title}.", span, (Edit(span, " " * len(odd[1])),), title)
    if text.startswith("```", line.start):
        closing = text.find("\n```", line.end)
        fences = [line, line_around(text, closing + 1)] if closing >= 0 else [line]
        edits, title = tuple(Edit(fence, "") for fence in fences), "Remove the ``` lines"
        yield Repair("a Markdown code fence is not YAML", f"{title}.", line, edits, title)
    if conflict := _CONFLICT.match(text, line.start):
        remedy = "Keep one side, and remove the <<<<<<<, ======= and >>>>>>> lines."
        edits = (Edit(Span(*conflict.span()), ""),)
        yield Repair("a merge conflict is unresolved", remedy, line, edits)


def _prose(text: str, fault: SyntaxFault, vocabulary: Vocabulary) -> Iterator[Repair]:
    header = header_above(text, fault.origin, vocabulary.prose)
    block = prose_block(text, header, vocabulary) if header else None
    if not header or not block or fault.origin > block.lines.end:
        return
    at = fault.origin if fault.origin > header.end or fault.at > block.lines.end else fault.at
    lead = VALUE_PREFIX.match(text, *header)
    value = apparent_value(text, lead.end()) if lead and at <= header.end else None
    if value and line_around(text, value.end).end >= block.lines.end:
        return  # The fault is in the first line, and quotes can hold all the others.
    if header.end < at < fault.at <= block.lines.end and text.startswith(":", fault.at):
        at = fault.at
    line = line_around(text, at)
    span = _word(text, line.start + indent_of(text, line) if at > header.end else at)
    message = f"YAML does not read this line as part of the {block.key}"
    yield Repair(message, f"{block.fix.title}.", span).with_fix(block.fix)


def _items(text: str, fault: SyntaxFault, line: Span, vocabulary: Vocabulary) -> Iterator[Repair]:
    if text.startswith("- ", line.start + indent_of(text, line)):
        return
    header = header_above(text, fault.origin, vocabulary.lists)
    block = list_block(text, header, vocabulary) if header else None
    if block and fault.origin <= block.lines.end:
        first = line_around(text, block.fix.edits[0].span.start)
        span = _word(text, first.start + indent_of(text, first))
        message = f"each item of {block.key} needs a dash and a space before it"
        yield Repair(message, f"{block.fix.title}.", span).with_fix(block.fix)


def _separators(text: str, line: Span, vocabulary: Vocabulary) -> Iterator[Repair]:
    if (found := _BARE_KEY.match(text, *line)) and found[1] in vocabulary.keys:
        title, edit = "Put a colon after the key", Edit(Span(found.end(1), found.end(1)), ":")
        yield Repair(f"{found[1]} needs a colon", f"{title}.", Span(*found.span(1)), (edit,), title)
    if found := _BAD_SEPARATOR.match(text, *line):
        span, title = Span(*found.span(1)), "Put ': ' after the key"
        message = "a key needs a colon and a space before its value"
        yield Repair(message, f"{title}.", span, (Edit(span, ": "),), title)
    if found := _TIGHT_DASH.match(text, *line):
        span, title = Span(*found.span(1)), "Put a space after the dash"
        message = "a list item needs a space after its dash"
        yield Repair(message, f"{title}.", span, (Edit(span, "- "),), title)


def _unclosed(text: str, fault: SyntaxFault, line: Span) -> Iterator[Repair]:
    sign = text[fault.origin : fault.origin + 1]
    if sign in ("'", '"') and sign not in text[fault.origin + 1 : line.end]:
        end = (apparent_value(text, fault.origin) or line).end
        span, title = _word(text, fault.origin), "Add the closing quote"
        edits = (Edit(Span(end, end), sign),)
        yield Repair("this quote is never closed", f"{title}.", span, edits, title)
    elif "',' or" in fault.message and sign in _CLOSERS:
        opening = line_around(text, fault.brackets[0])
        block = [opening, *lines_below(text, opening, indent_of(text, opening))]
        if opening.end < fault.at < block[-1].end:
            end = len(text[: fault.at].rstrip())
            edits = (Edit(Span(end, end), ","),)
            span, title = _word(text, fault.at), "Add the comma"
            yield Repair("a comma is missing before this", f"{title}.", span, edits, title)
        end = (apparent_value(text, fault.brackets[0]) or block[-1]).end
        if fault.at < end:
            return
        closers = "".join(_CLOSERS[text[at]] for at in reversed(fault.brackets) if at < end)
        edits = (Edit(Span(end, end), closers),)
        yield explain_fault(text, fault).with_fix(Fix(f"Close it with {closers}", edits))


def _unquoted(text: str, fault: SyntaxFault, line: Span) -> Iterator[Repair]:
    lead = VALUE_PREFIX.match(text, *line)
    fix = quoting_fix(text, lead.end(), fault.at) if lead else None
    if not fix or not fix.edits[0].span.start <= fault.at < fix.edits[0].span.end:
        return
    span = fix.edits[0].span
    written, sign = text[span.start : span.end], text[span.start]
    explained = explain_fault(text, fault)
    if sign in "'\"" and written.endswith(sign) and (sign == "'" or "\\" in written):
        # The outer quotes were meant as quotes; what is between them was not meant as syntax.
        inner = written[1:-1].replace("''", "'") if sign == "'" else written[1:-1]
        edit = Edit(span, "'" + inner.replace("'", "''") + "'")
        if sign == "'":
            at = max(span.start, text.rfind("'", span.start, fault.at))
            explained = Repair(
                "this apostrophe ends the quotes", "Write it twice.", Span(at, at + 1)
            )
        yield explained.with_fix(
            Fix("Double the apostrophe" if sign == "'" else "Use single quotes", (edit,))
        )
    elif sign in _LEADING:
        yield Repair(_LEADING[sign], QUOTE_IT, _word(text, span.start)).with_fix(fix)
    else:
        yield replace(explained, remedy=QUOTE_IT).with_fix(fix)


def _misaligned(text: str, line: Span) -> Iterator[Repair]:
    own = indent_of(text, line)
    is_item = text.startswith("- ", line.start + own)
    if not is_item and not KEY_LINE.match(text, *line):
        return
    above = [
        row
        for row in text[max(0, line.start - 5000) : line.start].splitlines()
        if row.lstrip().startswith("- ") == is_item and (is_item or KEY_LINE.match(row))
    ]
    levels = dict.fromkeys(len(row) - len(row.lstrip()) for row in reversed(above))
    moves = [(line, level) for level in sorted(levels, key=lambda level: abs(level - own))[:3]]
    if levels and own < min(levels) and len(above) == 1 and not is_item:
        # The only key above is the one that is out of line.
        moves.insert(0, (line_around(text, text.rfind(above[0], 0, line.start)), own))
    for moved, level in moves:
        indent = Span(moved.start, moved.start + indent_of(text, moved))
        if level != indent.end - indent.start:
            what = "item" if is_item else "key"
            unit = "spaces" if level > 1 else "space"
            title = f"Indent it by {level} {unit}" if level else "Remove its indentation"
            message = f"this {what} is not lined up with the other {what}s"
            edits = (Edit(indent, " " * level),)
            yield Repair(message, f"{title}.", _word(text, indent.end), edits, title)


def _skipping_lines(text: str, fault: SyntaxFault) -> Iterator[Repair]:
    explained = explain_fault(text, fault)
    for start in dict.fromkeys((*fault.brackets[:1], explained.span.start, fault.origin)):
        line = line_around(text, start)
        if fault.brackets and not VALUE_PREFIX.match(text, *line):
            return
        end = [line, *lines_below(text, line, indent_of(text, line))][-1].end
        after = next(lines_below(text, Span(end, end)), None)
        if fault.brackets and after and text[after.start : after.end].strip() in ("]", "}"):
            end = after.end
        for span in dict.fromkeys((line, Span(line.start, end))):
            yield replace(explained, edits=(Edit(span, ""),))


def _has_tab(text: str, line: Span) -> bool:
    return "\t" in text[line.start : line.start + indent_of(text, line)]


def _word(text: str, start: int) -> Span:
    found = _WORD.match(text, start)
    return Span(start, found.end() if found else start)
