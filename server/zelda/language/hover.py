"""Explains the key under the pointer, and says which value is in force for it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from zelda.config.kinds import RUN
from zelda.config.reference import describe
from zelda.config.schema import Schema, completes, keys_of, schema_at, schema_of
from zelda.language.effective_values import MAX_TURNS, TASK_SIZE, Setting, effective_values
from zelda.language.sources import Source
from zelda.yamldoc.document import Document, node_at
from zelda.yamldoc.finding import Span

_WIDTH = 80


@dataclass(frozen=True)
class Hover:
    span: Span
    markdown: str


def hover(source: Source, document: Document, offset: int) -> Hover | None:
    pointed = node_at(document.root, offset)
    if pointed is None or pointed.node.style in ("|", ">"):
        return None
    root, path = schema_of(source.kind.model), pointed.path
    if isinstance(path[-1], int):
        # Criteria are prose, so like a block of text they get no hover. Other items do.
        if not completes(schema_at(root, path)):
            return None
        path = path[:-1]
    if not (schema := schema_at(root, path)):
        return None
    parts = [describe(str(path[-1]), schema)]
    is_setting = source.kind is not RUN and path[0] not in root.get("required", ())
    if is_setting and (lines := list(_in_force(source, document, tuple(map(str, path)), schema))):
        parts += ["---", "\n".join(lines)]
    return Hover(pointed.node.span, "\n\n".join(parts))


def _in_force(
    source: Source, document: Document, path: tuple[str, ...], schema: Schema
) -> Iterator[str]:
    if keys_of(schema):
        yield "In force:\n"
        for name in keys_of(schema):
            for setting in effective_values(source, document, (*path, name))[:1]:
                yield f"- {name}: {_value_and_origin(setting)}"
        return
    found = effective_values(source, document, path)
    written = document.get(*path)
    if not found or (written and written.value != found[0].value):
        if written and written.value is not None:
            yield "This value is not valid, so none is in force."
        return
    yield f"In force: {_value_and_origin(found[0])}  "
    yield from (f"Overrides: {_value_and_origin(hidden)}  " for hidden in found[1:2])
    if path == TASK_SIZE:
        for limit in effective_values(source, document, MAX_TURNS)[:1]:
            key = "" if limit.origin.startswith("taskSize") else "maxTurns in "
            yield f"Limit on turns: `{limit.value}` from {key}{limit.origin}"


def _value_and_origin(setting: Setting) -> str:
    origin = f"from {setting.origin}" if setting.origin else "by default"
    return f"{_code_span(setting.value)} {origin}"


def _code_span(value: object) -> str:
    """Returns a code span that nothing in the value can close, so no link or image is rendered."""
    is_plain = isinstance(value, str) and value.strip() and value.isprintable()
    text = str(value) if is_plain else json.dumps(value, ensure_ascii=False)
    text = "".join(sign if sign.isprintable() else "\ufffd" for sign in text[: _WIDTH + 1])
    text = text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, gap = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{gap}{text}{gap}{fence}"
