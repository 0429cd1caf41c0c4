"""Adds expectations to a project file, and leaves all of its text as it is."""

import json
from collections.abc import Iterator, Sequence

from zelda.config.expectations import Expectation
from zelda.language.drafting.drafts import as_yaml
from zelda.yamldoc.document import Document, Node
from zelda.yamldoc.editing import add_entry
from zelda.yamldoc.finding import Edit, Span, edited
from zelda.yamldoc.lines import indent_of, line_around, newline_of
from zelda.yamldoc.reader import read_document


def addition(document: Document, new: Sequence[Expectation], comment: str = "") -> Edit | None:
    """Returns an edit after which the file reads as before plus the new ones, if there is one."""
    before = document.root.value or {}
    if document.findings or not isinstance(before, dict):
        return None
    old, added = before.get("expect") or [], [one.model_dump(by_alias=True) for one in new]
    wanted = [before | {"expect": items} for items in ([*old, *added], [*added, *old])]
    block = (f"  # {comment}\n" if comment else "") + as_yaml(new)
    flow = ", ".join(json.dumps(one, ensure_ascii=False) for one in added)
    for edit in _ways(document, block, flow):
        after = read_document(edited(document.text, [edit])) if edit else None
        if after and not after.findings and after.root.value in wanted:
            return edit
    return None


def _ways(document: Document, block: str, flow: str) -> Iterator[Edit | None]:
    """Yields edits that may do, the neatest first. `block` is indented by two."""
    text, root = document.text, document.root

    def below(offset: int, indent: int, lines: str = block) -> Edit:
        """Inserts after the line that holds `offset`."""
        end = line_around(text, offset).end
        moved = (" " * indent + line.removeprefix("  ") for line in lines.split("\n")[:-1])
        return Edit(Span(end, end), "".join(newline_of(text) + line for line in moved))

    if not root.entries or "expect" not in root.entries:
        yield add_entry(document, None, f"expect:\n{block.rstrip()}")
        yield add_entry(document, None, f'"expect": [{flow}]')
        if root.entries:  # The file ends in a way that nothing can follow.
            start = line_around(text, root.start).start
            yield Edit(Span(start, start), f"expect:\n{block}".replace("\n", newline_of(text)))
        return
    key, node = root.entries["expect"]
    if not node.items:
        rest = text[node.end : line_around(text, node.end).end]
        lines = below(node.end, indent_of(text, line_around(text, key.start)) + 2)
        start = len(text[: node.start].rstrip(" \t"))
        yield Edit(Span(start, lines.span.end), rest + lines.text)
        yield Edit(node.span, f"[{flow}]")
    elif node.style:
        yield Edit(Span(node.items[-1].end, node.items[-1].end), f", {flow}")
    else:
        indent = indent_of(text, line_around(text, node.start))
        yield below(len(text[: _end_of(node.items[-1])].rstrip()), indent)
        yield below(key.start, indent)


def _end_of(node: Node) -> int:
    """A block's own end may lie behind the comments that follow it, which are the next key's."""
    inside = node.items or [pair.value for pair in (node.entries or {}).values()]
    return _end_of(inside[-1]) if inside and not node.style else node.end
