"""Findings from the generated schema. Loading a file and checking it give the same ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

import jsonschema_rs

from zelda.config.document import Document
from zelda.config.finding import MOST_FINDINGS, Finding, KeyPath, Span
from zelda.config.keys import missing_key, unknown_keys
from zelda.config.lines import line_around
from zelda.config.models import Section
from zelda.config.quoting import QUOTE_TITLE
from zelda.config.rivals import rival_sources
from zelda.config.schema import keys_of, schema_at, schema_of
from zelda.config.values import wrong_value
from zelda.errors import Code


def validate(document: Document, model: type[Section], code: Code) -> list[Finding]:
    """The faults in the syntax and against the schema, in the file's order, one for each key.

    Of each sort there is at most one more than MOST_FINDINGS, which tells that some are left out.
    """
    by_path: dict[KeyPath, Finding] = {}
    for finding in _against_schema(document, model, code):
        by_path.setdefault(finding.path, finding)
    findings = list(by_path.values())
    if document.stopped_at is not None:
        broken_line = line_around(document.text, document.stopped_at)
        findings = [finding for finding in findings if finding.span.end < broken_line.start]
    faults = []
    for fault in document.findings:
        # A value that the reader has complained about would only be blamed twice.
        echoes = [finding for finding in findings if _echoes(finding, fault, document)]
        findings = [finding for finding in findings if finding not in echoes]
        needs_no_text = any(not each.fix or each.fix.title != QUOTE_TITLE for each in echoes)
        if fault.fix and fault.fix.title == QUOTE_TITLE and needs_no_text:
            faults.append(replace(fault, fix=None, remedy=echoes[0].remedy))
        else:
            faults.append(fault)
    return sorted([*faults, *findings], key=lambda found: found.span)


def _echoes(finding: Finding, fault: Finding, document: Document) -> bool:
    if finding.code is Code.UNKNOWN_KEY or finding.message.endswith(" is missing"):
        return False
    if fault.fix and fault.fix.title == QUOTE_TITLE:
        return _holds(fault.fix.edits[0].span, finding.span.start)
    if _holds(fault.span, finding.span.start) and finding.span.end <= fault.span.end:
        return True
    # A value is blank when all that was written under its key had to be skipped.
    node = document.locate(finding.path)[1]
    return node.start == node.end and any(
        _holds(span, fault.span.start)
        and node.end <= span.start
        and not document.text[node.end : span.start].strip()
        for span in document.skipped
    )


def _holds(span: Span, offset: int) -> bool:
    return span.start <= offset < span.end


@cache
def _validator(model: type[Section]) -> jsonschema_rs.Draft7Validator:
    return jsonschema_rs.Draft7Validator(schema_of(model))


def _against_schema(document: Document, model: type[Section], code: Code) -> Iterator[Finding]:
    root = schema_of(model)
    errors = list(_validator(model).iter_errors(document.root.value))
    mappings = (tuple(e.instance_path) for e in errors if e.kind.name == "additionalProperties")
    unknown = (found for path in mappings for found in unknown_keys(document, path, root, code))
    yield from islice(unknown, MOST_FINDINGS + 1)
    others = (error for error in errors if error.kind.name != "additionalProperties")
    for error in islice(others, MOST_FINDINGS + 1):
        path = tuple(error.instance_path)
        if error.kind.name != "required":
            yield wrong_value(document, path, schema_at(root, path), error.kind.name, code)
        elif not document.may_hide(name := error.kind.as_dict()["property"]):
            yield missing_key(document, path, root, name, code)
    if "execution" in keys_of(root):
        yield from rival_sources(document, code)
