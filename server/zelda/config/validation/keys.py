"""Reports keys that are unknown or missing: misspelt, at the wrong level, or in the wrong file."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain, islice

import jsonschema_rs

from zelda.config.kinds import PROJECT, SUITE
from zelda.config.models import Suite
from zelda.config.nearest import containing, nearest
from zelda.config.schema import Schema, keys_of, schema_at, schema_of, type_of
from zelda.config.section import Section
from zelda.config.validation.wording import example
from zelda.errors import Code
from zelda.yamldoc.blocks import prose_block
from zelda.yamldoc.document import Document, Pair
from zelda.yamldoc.editing import add_entry, entry_text, fix_if_possible, remove_entry
from zelda.yamldoc.finding import (
    MOST_FINDINGS,
    Edit,
    Finding,
    Fix,
    KeyPath,
    Span,
    dotted,
    replacement,
)
from zelda.yamldoc.lines import line_around
from zelda.yamldoc.vocabulary import Vocabulary

_WHOLE_SUITE = """\
prompt: |
  Describe the task, as you would to the agent.
acceptanceCriteria:
  - Say what must be true of the work"""
_FILES = ((PROJECT, "the project file"), (SUITE, "a suite"))


@cache
def vocabulary_of(model: type[Section]) -> Vocabulary:
    root = schema_of(model)
    keys = list(_all_keys(root))
    return Vocabulary(
        keys=frozenset(name for name, _ in keys),
        top=frozenset(keys_of(root)),
        prose=frozenset({"prompt"} & keys_of(root).keys()),
        lists=frozenset(name for name, key in keys if type_of(key.get("items", {})) == "string"),
    )


def _all_keys(schema: Schema) -> Iterator[tuple[str, Schema]]:
    for name, key in keys_of(schema.get("items", schema)).items():
        yield name, key
        yield from _all_keys(key)


def unknown_keys(
    document: Document, parent: KeyPath, root: Schema, code: Code
) -> Iterator[Finding]:
    """Yields a warning for each unknown key in the mapping at `parent`.

    A key that was meant as a required one is an error at that key's path instead, just as its
    absence is.
    """
    entries = document.locate(parent)[1].entries or {}
    known = keys_of(schema_at(root, parent))
    absent = [name for name in known if name not in entries]
    key_paths = _key_paths(root)
    for name, entry in entries.items():
        if name in known:
            continue
        path = (*parent, name)
        message = f"unknown key {dotted(path)} is ignored"
        listing = f"The keys here are {', '.join(known)}."
        finding = Finding(Code.UNKNOWN_KEY, message, listing, entry.key.span, path, "warning")
        word, colon, _ = name.partition(":")
        right_path: KeyPath | None = None
        absent_paths = {key: (*parent, key) for key in absent}
        if colon and word in absent and not entry.key.style:
            at = entry.key.start + len(word) + 1
            fix = Fix("Put a space after the colon", (Edit(Span(at, at), " "),))
            finding = replace(finding, remedy=f"{fix.title}.", fix=fix)
        elif "prompt" in known and (kept := _line_of_the_prompt(document, name, entry, key_paths)):
            remedy = f"YAML does not read this line as part of the prompt. {kept.title}."
            finding = replace(finding, remedy=remedy, fix=kept)
        elif name not in key_paths and (file := _other_file(name, root)):
            message = f"{name} is ignored here: it belongs in {file}"
            finding = replace(finding, message=message, remedy=f"Move it to {file}.")
        elif name not in key_paths and (meant := _meant(name, entry, root, absent_paths)):
            absent.remove(meant)
            right_path, fix = (*parent, meant), replacement(entry.key.span, meant)
            finding = replace(finding, remedy=f"Did you mean {meant}?", fix=fix)
        elif (meant := _meant(name, entry, root, key_paths)) and meant in known:
            finding = replace(finding, remedy=f"{meant} is set already. Keep one of the two.")
        elif meant:
            right_path = key_paths[meant]
            finding = _misplaced(finding, document, entry, key_paths[meant])
        elif file := _other_file(nearest(name, _top_keys()) or "", root):
            finding = replace(finding, remedy=f"A key like it belongs in {file}. {listing}")
        if right_path and _is_required_and_absent(document, root, right_path):
            message = f"{dotted(right_path)} is missing, and {finding.message}"
            finding = replace(
                finding, code=code, message=message, path=right_path, severity="error"
            )
        yield finding


def _meant(name: str, entry: Pair, root: Schema, paths: Mapping[str, KeyPath]) -> str | None:
    """Finds the key that is misspelt, or else cut short. Then the value has to fit it as well."""
    fitting = (
        key
        for key, path in paths.items()
        if jsonschema_rs.is_valid(schema_at(root, path), entry.value.value)
    )
    return nearest(name, paths) or (containing(name, paths) and containing(name, fitting))


def _line_of_the_prompt(
    document: Document, name: str, entry: Pair, keys: Iterable[str]
) -> Fix | None:
    """Returns a fix for a sentence with a colon that follows the prompt, and is not indented."""
    prompt = (document.root.entries or {}).get("prompt")
    is_sentence = " " in str(entry.value.value) and name.istitle() and " " not in name
    if not prompt or (nearest(name, keys) and not is_sentence):
        return None
    header = line_around(document.text, prompt.key.start)
    block = prose_block(document.text, header, vocabulary_of(Suite))
    return block.fix if block and header.end < entry.key.start < block.lines.end else None


def missing_key(
    document: Document, parent: KeyPath, root: Schema, name: str, code: Code
) -> Finding:
    node = document.locate(parent)[1]
    span = next((entry.key.span for entry in (node.entries or {}).values()), node.span)
    path = (*parent, name)
    remedy = f"Add it, for example: {example(name, schema_at(root, path))}"
    fix = None
    if node.start == node.end and path == ("prompt",):
        fix = fix_if_possible("Insert a whole suite", add_entry(document, None, _WHOLE_SUITE))
    return Finding(code, f"{dotted(path)} is missing", remedy, span, path, fix=fix)


def may_be_meant(document: Document, name: str) -> bool:
    """Tells whether an absent key is there after all: misspelt, misplaced or in unreadable text.

    Such a key has a finding already, and findings about its absence would only repeat that one.
    """
    top = document.root.entries
    if top is None or document.may_hide(name):
        return True
    inner = (key for entry in top.values() for key in entry.value.entries or ())
    known = {key for kind, _ in _FILES for key in _key_paths(schema_of(kind.model))} - {name}
    unknown = islice((key for key in chain(top, inner) if key not in known), MOST_FINDINGS)
    return any(nearest(key, [name, *sorted(known)]) == name for key in unknown)


def _misplaced(
    finding: Finding, document: Document, entry: Pair, right_path: tuple[str, ...]
) -> Finding:
    section = right_path[0] if len(right_path) > 1 else None
    place = f"under {section}" if section else "at the top level"
    finding = replace(finding, message=f"{finding.path[-1]} is ignored here: it belongs {place}")
    if document.get(*right_path):
        return replace(finding, remedy=f"{dotted(right_path)} is set already. Keep one of the two.")
    title = f"Move it to {dotted(right_path) if section else 'the top level'}"
    moved = add_entry(document, section, entry_text(document.text, entry, right_path[-1]))
    fix = fix_if_possible(title, remove_entry(document.text, entry), moved)
    return replace(finding, remedy=f"{title}.", fix=fix)


def _key_paths(root: Schema) -> dict[str, tuple[str, ...]]:
    """Maps the name of each key of a file to its path."""
    key_paths: dict[str, tuple[str, ...]] = {}
    for name, section in keys_of(root).items():
        key_paths |= {inner: (name, inner) for inner in keys_of(section)}
    return key_paths | {name: (name,) for name in keys_of(root)}


def _top_keys() -> list[str]:
    return [name for kind, _ in _FILES for name in keys_of(schema_of(kind.model))]


def _other_file(name: str, root: Schema) -> str | None:
    schemas = ((schema_of(kind.model), file) for kind, file in _FILES)
    return next((file for it, file in schemas if it is not root and name in keys_of(it)), None)


def _is_required_and_absent(document: Document, root: Schema, path: KeyPath) -> bool:
    required = schema_at(root, path[:-1]).get("required", ())
    return path[-1] in required and path[-1] not in (document.locate(path[:-1])[1].entries or {})
