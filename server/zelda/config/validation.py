"""Findings from the generated schema. Loading a file and checking it give the same ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

import jsonschema_rs

from zelda.config.document import Document, Node
from zelda.config.finding import Finding, KeyPath, Span, dotted, replacement
from zelda.config.lines import line_around
from zelda.config.models import Section
from zelda.config.nearest import nearest
from zelda.config.schema import Schema, keys_of, schema_at, schema_of
from zelda.config.wording import advice, correction, example, requirement
from zelda.errors import Code

# Of each severity. Nobody reads more, and wording each of 100,000 would stall the editor.
MOST_FINDINGS = 200


def validate(document: Document, model: type[Section], code: Code) -> list[Finding]:
    """The faults in the syntax and against the schema, in the file's order, one for each key."""
    # A value that the reader has complained about would only be blamed twice.
    blamed = {finding.span for finding in document.findings}
    by_path: dict[KeyPath, Finding] = {}
    for finding in _against_schema(document, model, code):
        if finding.span not in blamed:
            by_path.setdefault(finding.path, finding)
    findings = list(by_path.values())
    if document.stopped_at is not None:
        broken_line = line_around(document.text, document.stopped_at)
        findings = [finding for finding in findings if finding.span.end < broken_line.start]
    return sorted([*document.findings[:MOST_FINDINGS], *findings], key=lambda found: found.span)


def span_of(document: Document, path: KeyPath) -> Span:
    """The narrowest place to show a fault in a value: its key, if it is blank or a whole block."""
    key, node = document.locate(path)
    line = line_around(document.text, node.start)
    if node.start < node.end <= line.end:
        return node.span
    if key:
        return key.span
    if node.start == node.end:
        return Span(max(line.start, node.start - 1), node.start)
    return Span(node.start, line.end)


@cache
def _validator(model: type[Section]) -> jsonschema_rs.Draft7Validator:
    return jsonschema_rs.Draft7Validator(schema_of(model))


def _against_schema(document: Document, model: type[Section], code: Code) -> Iterator[Finding]:
    root = schema_of(model)
    errors = list(_validator(model).iter_errors(document.root.value))
    mappings = (tuple(e.instance_path) for e in errors if e.kind.name == "additionalProperties")
    unknown = (
        finding
        for path in mappings
        for finding in _unknown_keys(document.locate(path)[1], path, schema_at(root, path))
    )
    yield from islice(unknown, MOST_FINDINGS)
    for error in islice(
        (e for e in errors if e.kind.name != "additionalProperties"), MOST_FINDINGS
    ):
        path = tuple(error.instance_path)
        schema = schema_at(root, path)
        if error.kind.name != "required":
            yield _wrong_value(document, path, schema, error.kind.name, code)
        elif document.stopped_at is None:
            yield _missing_key(document, path, schema, error.kind.as_dict()["property"], code)


def _wrong_value(
    document: Document, path: KeyPath, schema: Schema, keyword: str, code: Code
) -> Finding:
    node = document.locate(path)[1]
    blank = node.start == node.end and "enum" not in schema
    corrected = correction(schema, node, document.text[node.start : node.end])
    return Finding(
        code,
        f"{dotted(path) or 'the file'} "
        + ("needs a value" if blank else requirement(schema, keyword)),
        advice(schema, path, node, corrected),
        span_of(document, path),
        path,
        fix=replacement(node.span, corrected) if corrected else None,
    )


def _missing_key(
    document: Document, parent: KeyPath, schema: Schema, name: str, code: Code
) -> Finding:
    node = document.locate(parent)[1]
    span = next((entry.key.span for entry in (node.entries or {}).values()), node.span)
    remedy = f"Add it, for example: {example(name, keys_of(schema)[name])}"
    return Finding(code, f"{dotted((*parent, name))} is missing", remedy, span, (*parent, name))


def _unknown_keys(mapping: Node, parent: KeyPath, schema: Schema) -> Iterator[Finding]:
    entries = mapping.entries or {}
    known = keys_of(schema)
    absent = [name for name in known if name not in entries]
    listing = f"The keys here are {', '.join(known)}."
    for name, (key, _) in entries.items():
        if name in known:
            continue
        path = (*parent, name)
        message = f"unknown key {dotted(path)} is ignored"
        finding = Finding(Code.UNKNOWN_KEY, message, listing, key.span, path, "warning")
        if meant := nearest(name, absent):
            absent.remove(meant)
            finding = replace(
                finding, remedy=f"Did you mean {meant}?", fix=replacement(key.span, meant)
            )
        yield finding
