"""Checks a document against its schema. Loading a file and checking it give the same findings."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

import jsonschema_rs

from zelda.config.models import Section, Suite
from zelda.config.schema import Schema, keys_of, schema_at, schema_of
from zelda.config.validation.addresses import unusable_gateway
from zelda.config.validation.expectations import faults_in_expectations, faults_in_triggers
from zelda.config.validation.keys import missing_key, unknown_keys
from zelda.config.validation.values import wrong_value
from zelda.errors import Code
from zelda.yamldoc.document import Document
from zelda.yamldoc.editing import QUOTE_TITLE
from zelda.yamldoc.finding import MOST_FINDINGS, Finding, KeyPath, Span
from zelda.yamldoc.lines import line_around


def validate(document: Document, model: type[Section], code: Code) -> list[Finding]:
    """Returns the faults in the syntax and against the schema, in order, at most one for each key.

    Each sort has at most MOST_FINDINGS + 1 findings. The extra one tells the caller that some are
    left out.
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
        repeats = [finding for finding in findings if _repeats_fault(finding, fault, document)]
        findings = [finding for finding in findings if finding not in repeats]
        needs_no_text = any(not each.fix or each.fix.title != QUOTE_TITLE for each in repeats)
        if fault.fix and fault.fix.title == QUOTE_TITLE and needs_no_text:
            faults.append(replace(fault, fix=None, remedy=repeats[0].remedy))
        else:
            faults.append(fault)
    return sorted([*faults, *findings], key=lambda found: found.span)


def _repeats_fault(finding: Finding, fault: Finding, document: Document) -> bool:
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
def _rules(
    model: type[Section], also_required: tuple[str, ...]
) -> tuple[Schema, jsonschema_rs.Draft7Validator]:
    schema = schema_of(model)
    if also_required:
        schema = schema | {"required": [*schema.get("required", ()), *also_required]}
    return schema, jsonschema_rs.Draft7Validator(schema)


def _also_required(document: Document, model: type[Section]) -> tuple[str, ...]:
    """A suite needs a prompt and criteria, unless other keys take their place."""
    if model is not Suite or ((triggers := document.get("triggers")) and triggers.value):
        return ()
    if any(node and node.value for node in map(document.get, ("expect", "testCommand"))):
        return ("prompt",)
    return ("prompt", "acceptanceCriteria")


def _against_schema(document: Document, model: type[Section], code: Code) -> Iterator[Finding]:
    root, validator = _rules(model, _also_required(document, model))
    errors = list(validator.iter_errors(document.root.value))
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
        yield from _conflicting_container_sources(document, code)
        yield from islice(faults_in_expectations(document, code), MOST_FINDINGS + 1)
    if "gatewayUrl" in keys_of(root):
        yield from unusable_gateway(document, code)
    if model is Suite:
        yield from faults_in_triggers(document, code)


_CONTAINER_SOURCES = ("agentboxPath", "image", "devcontainer")


def _conflicting_container_sources(document: Document, code: Code) -> Iterator[Finding]:
    """Reports a second source for the container, which a schema cannot do in words that help."""
    execution = document.get("execution")
    entries = (execution.entries if execution else None) or {}
    named = [
        name for name, entry in entries.items() if name in _CONTAINER_SOURCES and entry.value.value
    ]
    for name in named[1:]:
        yield Finding(
            code,
            f"execution.{name} and execution.{named[0]} cannot both be set",
            "Each says where the container comes from. Keep one; a suite may name another.",
            entries[name].key.span,
            ("execution", name),
        )
