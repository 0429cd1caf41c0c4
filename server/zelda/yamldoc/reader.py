"""Reads YAML 1.2 with merge keys into a `Document`. Whatever the text, it never raises."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import yaml

from zelda.errors import Code
from zelda.yamldoc.document import Document, Node, Pair
from zelda.yamldoc.editing import QUOTE_IT, fix_if_possible, quoting_fix, remove_entry
from zelda.yamldoc.finding import MOST_FINDINGS, Finding, Fix, Span
from zelda.yamldoc.libyaml import MAX_LEVELS, MAX_NODES, MaskedText, parser_for
from zelda.yamldoc.recovery import RepairedText
from zelda.yamldoc.scalars import COLLECTION_TAGS, Scalar, plain_value, tagged_value
from zelda.yamldoc.vocabulary import Vocabulary

MAX_BYTES = 5 * 2**20
TOO_MANY_BYTES = "the file is larger than 5 MiB"


def read_document(
    text: str,
    code: Code = Code.CONFIG_PARSE_FAILED,
    vocabulary: Callable[[], Vocabulary] = Vocabulary,
) -> Document:
    """Parses a text. Faults in its syntax become findings with the given `code`.

    It asks for the `vocabulary` only if there is a fault to repair.
    """
    if len(text) > MAX_BYTES or len(text.encode(errors="replace")) > MAX_BYTES:
        return unreadable(text, too_large(TOO_MANY_BYTES))
    repaired = RepairedText(text)
    try:
        try:
            return _Reader(text, repaired, code).read()
        except (yaml.YAMLError, UnicodeError) as error:
            # libyaml looks ahead through brackets, and can reach its own limit before we see ours.
            if "maximum nesting depth" in str(error):
                return unreadable(
                    text, too_large(f"the file is nested deeper than {MAX_LEVELS} levels")
                )
        repaired.repair(code, vocabulary())
        return _Reader(text, repaired, code).read()
    except _LimitExceeded as limit:
        return unreadable(text, limit.args[0])


def unreadable(text: str, finding: Finding) -> Document:
    return Document(text, Node({}, 0, 0, entries={}), (finding,), stopped_at=0)


def too_large(message: str, at: int = 0) -> Finding:
    remedy = "Make the file smaller, and keep large material in files of its own."
    return Finding(Code.CONFIG_TOO_LARGE, message, remedy, Span(at, at))


class _LimitExceeded(Exception):
    pass


@dataclass(slots=True)
class _OpenCollection:
    """Holds a collection whose end is still to come. A mapping's keys and values alternate."""

    node: Node
    anchor: str | None
    children: list[Node] = field(default_factory=list)


class _Reader:
    def __init__(self, text: str, repaired: RepairedText, code: Code) -> None:
        self.text = text
        self.repaired = repaired
        self.code = code
        self.mask = MaskedText(repaired.text)
        self.moved = repaired.text != text
        self.findings = list(repaired.findings)
        self.anchors: dict[str, Node] = {}
        self.roots: list[Node] = []
        self.open: list[_OpenCollection] = []
        self.count = 0

    def read(self) -> Document:
        try:
            self._parse()
        except (yaml.YAMLError, UnicodeError):
            if self.repaired.stopped_at is None:
                raise
        while self.open:
            self._close()
        written = [root for root in self.roots if root.value is not None]
        for extra in written[1:2]:
            at = Span(extra.start, extra.start)
            self._report("the file holds a second document", "Remove the '---' above.", at)
        top = int(self.text.startswith("\ufeff"))
        root = written[0] if written else Node({}, top, top, entries={})
        stopped_at, skipped = self.repaired.stopped_at, tuple(self.repaired.skipped)
        return Document(self.text, root, tuple(self.findings), stopped_at, skipped)

    def _parse(self) -> None:
        for event in iter(parser_for(self.mask.text).get_event, None):
            kind = type(event)
            if kind is yaml.ScalarEvent:
                self._scalar(event)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                self._begin(event, is_mapping=kind is yaml.MappingStartEvent)
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                self._close(self._span(event)[1])
            elif kind is yaml.AliasEvent:
                self._alias(event)

    def _scalar(self, event: Any) -> None:
        start, end = self._span(event)
        text, style = event.value, event.style
        if self.mask.originals:
            text = self.mask.restore(text, style)
        value: Scalar = text
        if event.tag is None:
            value = text if style else plain_value(text)
        else:
            try:
                value = tagged_value(text, event.tag)
            except ValueError:
                self._report_tag(start, end)
        self._count(1, 0, start)
        self._add(Node(value, start, end, style), event.anchor)

    def _begin(self, event: Any, *, is_mapping: bool) -> None:
        start, end = self._span(event)
        if event.tag not in COLLECTION_TAGS:
            self._report_tag(start, end)
        self._count(1, 1, start)
        style = ("{" if is_mapping else "[") if event.flow_style else ""
        self.open.append(
            _OpenCollection(Node({} if is_mapping else [], start, end, style), event.anchor)
        )

    def _alias(self, event: Any) -> None:
        span = Span(*self._span(event))
        node = self.anchors.get(event.anchor)
        if node is None:
            message = f"*{event.anchor} refers to no anchor above it"
            self._report(message, f"Define &{event.anchor} first. {QUOTE_IT}", span, as_text=True)
            node = Node(f"*{event.anchor}", *span)
        self._count(node.size, node.height, span.start)
        self._add(node, None)

    def _close(self, end: int = 0) -> None:
        closing = self.open.pop()
        node, children = closing.node, closing.children
        # A block's end event lies at the next token, past any comments.
        node.end = max(node.end, end if node.style else 0, *(child.end for child in children[-2:]))
        node.size += sum(child.size for child in children)
        node.height = 1 + max((child.height for child in children), default=0)
        if isinstance(node.value, dict):
            node.entries = self._entries(children)
            node.value = {name: entry.value.value for name, entry in node.entries.items()}
        else:
            node.items = children
            node.value = [child.value for child in children]
        self._add(node, closing.anchor)

    def _entries(self, children: list[Node]) -> dict[str, Pair]:
        own: dict[str, Pair] = {}
        merged: dict[str, Pair] = {}
        for key, value in zip(children[::2], children[1::2], strict=False):
            name = key.value if isinstance(key.value, str) else self._spelling(key)
            if name == "<<" and not key.style:
                merged = self._merged(key, value) | merged
            elif name in own:
                self._report_twice(name, own[name], Pair(key, value))
            else:
                own[name] = Pair(key, value)
        return merged | own

    def _merged(self, key: Node, value: Node) -> dict[str, Pair]:
        merged: dict[str, Pair] = {}
        for source in reversed([value] if value.items is None else value.items):
            if source.entries is None:
                self._report("<< can merge only mappings", "Give it a mapping's alias.", key.span)
                break
            merged |= source.entries
        return merged

    def _add(self, node: Node, anchor: str | None) -> None:
        if anchor:
            self.anchors[anchor] = node
        (self.open[-1].children if self.open else self.roots).append(node)

    def _count(self, nodes: int, levels: int, at: int) -> None:
        self.count += nodes
        if self.count > MAX_NODES:
            message = f"the file has more than {MAX_NODES:,} nodes, with aliases expanded"
            raise _LimitExceeded(too_large(message, at))
        if levels and len(self.open) + levels > MAX_LEVELS:
            raise _LimitExceeded(
                too_large(f"the file is nested deeper than {MAX_LEVELS} levels", at)
            )

    def _spelling(self, node: Node) -> str:
        return self.text[node.start : node.end].encode(errors="replace").decode()

    def _span(self, event: Any) -> tuple[int, int]:
        start, end, size = event.start_mark.index, event.end_mark.index, len(self.text)
        if self.moved:
            return self.repaired.original_offset(start), self.repaired.original_offset(end)
        return (start, end) if end <= size else (min(start, size), size)

    def _report_tag(self, start: int, end: int) -> None:
        start = max(start, self.text.find("!", start, end))
        tag = "".join(self.text[start:end].split(maxsplit=1)[:1])
        message = f"YAML reads {tag} as a tag, and drops it from the text"
        self._report(message, QUOTE_IT, Span(start, start + len(tag)), as_text=True)

    def _report_twice(self, name: str, first: Pair, second: Pair) -> None:
        fix = None
        if len(self.findings) <= MOST_FINDINGS and first.value.value == second.value.value:
            fix = fix_if_possible("Remove the repetition", remove_entry(self.text, second))
        self._report(f"{name} is set twice", "Keep one of the two.", second.key.span, fix)

    def _report(
        self,
        message: str,
        remedy: str,
        span: Span,
        fix: Fix | None = None,
        *,
        as_text: bool = False,
    ) -> None:
        if len(self.findings) > MOST_FINDINGS:
            return
        if as_text and not any(each.node.style for each in self.open):
            fix = quoting_fix(self.text, span.start)
        self.findings.append(Finding(self.code, message, remedy, span, fix=fix))
