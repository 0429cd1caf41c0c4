"""Keys that are unknown or missing: misspelt, at the wrong level, or in the wrong file."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from zelda.config.document import Document, Entry
from zelda.config.finding import (
    MOST_FINDINGS,
    Edit,
    Finding,
    Fix,
    KeyPath,
    Span,
    dotted,
    replacement,
)
from zelda.config.kinds import PROJECT, SUITE
from zelda.config.nearest import nearest
from zelda.config.rewriting import addition, entry_text, fix_of, removal
from zelda.config.schema import Schema, keys_of, schema_at, schema_of
from zelda.config.wording import example
from zelda.errors import Code

_WHOLE_SUITE = """\
prompt: |
  Describe the task, as you would to Claude Code.
acceptanceCriteria:
  - Say what must be true of the work"""
_FILES = ((PROJECT, "the project file"), (SUITE, "a suite"))


def unknown_keys(
    document: Document, parent: KeyPath, root: Schema, code: Code
) -> Iterator[Finding]:
    """One that stands for a required key is an error at that key's path, as its absence is."""
    entries = document.locate(parent)[1].entries or {}
    known = keys_of(schema_at(root, parent))
    absent = [name for name in known if name not in entries]
    homes = _homes(root)
    for name, entry in entries.items():
        if name in known:
            continue
        path = (*parent, name)
        message = f"unknown key {dotted(path)} is ignored"
        listing = f"The keys here are {', '.join(known)}."
        finding = Finding(Code.UNKNOWN_KEY, message, listing, entry.key.span, path, "warning")
        word, colon, _ = name.partition(":")
        home: KeyPath | None = None
        if colon and word in absent and not entry.key.style:
            at = entry.key.start + len(word) + 1
            fix = Fix("Put a space after the colon", (Edit(Span(at, at), " "),))
            finding = replace(finding, remedy=f"{fix.title}.", fix=fix)
        elif name not in homes and (file := _other_file(name, root)):
            message = f"{name} is ignored here: it belongs in {file}"
            finding = replace(finding, message=message, remedy=f"Move it to {file}.")
        elif name not in homes and (meant := nearest(name, absent)):
            absent.remove(meant)
            home, fix = (*parent, meant), replacement(entry.key.span, meant)
            finding = replace(finding, remedy=f"Did you mean {meant}?", fix=fix)
        elif (meant := nearest(name, homes)) and meant in known:
            finding = replace(finding, remedy=f"{meant} is set already. Keep one of the two.")
        elif meant:
            home = homes[meant]
            finding = _misplaced(finding, document, entry, homes[meant])
        elif file := _other_file(nearest(name, _top_keys()) or "", root):
            finding = replace(finding, remedy=f"A key like it belongs in {file}. {listing}")
        if home and _is_lacking(document, root, home):
            message = f"{dotted(home)} is missing, and {finding.message}"
            finding = replace(finding, code=code, message=message, path=home, severity="error")
        yield finding


def missing_key(
    document: Document, parent: KeyPath, root: Schema, name: str, code: Code
) -> Finding:
    node = document.locate(parent)[1]
    span = next((entry.key.span for entry in (node.entries or {}).values()), node.span)
    path = (*parent, name)
    remedy = f"Add it, for example: {example(name, schema_at(root, path))}"
    fix = None
    if node.start == node.end and path == ("prompt",):
        fix = fix_of("Insert a whole suite", addition(document, None, _WHOLE_SUITE))
    return Finding(code, f"{dotted(path)} is missing", remedy, span, path, fix=fix)


def may_be_meant(document: Document, name: str) -> bool:
    """Whether an absent key is there after all: misspelt, misplaced, or in unreadable text.

    That has a finding already, and what follows from the key's absence would only repeat it.
    """
    top = document.root.entries
    if top is None or document.may_hide(name):
        return True
    inner = (key for entry in top.values() for key in entry.value.entries or ())
    known = {key for kind, _ in _FILES for key in _homes(schema_of(kind.model))} - {name}
    unknown = islice((key for key in chain(top, inner) if key not in known), MOST_FINDINGS)
    return any(nearest(key, [name, *sorted(known)]) == name for key in unknown)


def _misplaced(
    finding: Finding, document: Document, entry: Entry, home: tuple[str, ...]
) -> Finding:
    section = home[0] if len(home) > 1 else None
    place = f"under {section}" if section else "at the top level"
    finding = replace(finding, message=f"{finding.path[-1]} is ignored here: it belongs {place}")
    if document.get(*home):
        return replace(finding, remedy=f"{dotted(home)} is set already. Keep one of the two.")
    title = f"Move it to {dotted(home) if section else 'the top level'}"
    moved = addition(document, section, entry_text(document.text, entry, home[-1]))
    fix = fix_of(title, removal(document.text, entry), moved)
    return replace(finding, remedy=f"{title}.", fix=fix)


def _homes(root: Schema) -> dict[str, tuple[str, ...]]:
    """The path of each key of a file, by its name."""
    homes: dict[str, tuple[str, ...]] = {}
    for name, section in keys_of(root).items():
        homes |= {inner: (name, inner) for inner in keys_of(section)}
    return homes | {name: (name,) for name in keys_of(root)}


def _top_keys() -> list[str]:
    return [name for kind, _ in _FILES for name in keys_of(schema_of(kind.model))]


def _other_file(name: str, root: Schema) -> str | None:
    schemas = ((schema_of(kind.model), file) for kind, file in _FILES)
    return next((file for it, file in schemas if it is not root and name in keys_of(it)), None)


def _is_lacking(document: Document, root: Schema, path: KeyPath) -> bool:
    required = schema_at(root, path[:-1]).get("required", ())
    return path[-1] in required and path[-1] not in (document.locate(path[:-1])[1].entries or {})
