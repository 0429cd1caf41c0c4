"""Drafts expectations for a user to review. It does no I/O, and asks no model."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import yaml

from zelda.config.expectations import Expectation
from zelda.language.drafting.rules import rules_in
from zelda.language.drafting.sentences import sentences
from zelda.setup.files import SetUp


@dataclass(frozen=True)
class Draft:
    expectation: Expectation
    file: str
    """This is the instruction's file, from the repository's root."""
    line: int
    """This is the instruction's line, counted from 0."""


def drafts_for(setup: SetUp, taken: Collection[str] = ()) -> list[Draft]:
    """Drafts for the whole set-up. A rule that is said twice is drafted once."""
    distinct: dict[str, Draft] = {}
    for file in instruction_files(setup):
        for draft in _drafts(setup, file):
            rule = draft.expectation.model_dump_json(exclude={"name", "instruction"})
            distinct.setdefault(rule, draft)
    return list(named_apart(distinct.values(), taken))


def drafts_on_line(setup: SetUp, file: str, line: int, taken: Collection[str] = ()) -> list[Draft]:
    """Drafts for the instruction on one line, under names that are not `taken`."""
    found = _drafts(setup, file) if file in instruction_files(setup) else ()
    return list(named_apart((draft for draft in found if draft.line == line), taken))


def instruction_files(setup: SetUp) -> list[str]:
    """Lists the Markdown that the agent loads by itself, first that which it always loads."""
    reach, listed = setup.reading.reach, setup.reading.listings
    loaded = [file for file in reach if reach[file].unprompted and file not in listed]
    files = {found for file in loaded if (found := setup.find(file)) and file.endswith(".md")}
    return sorted(files, key=lambda file: (_is_held_back(setup, file), file.count("/"), file))


def as_yaml(expectations: Iterable[Expectation]) -> str:
    """Returns the items of an `expect` list, to stand below that key."""
    lines = []
    for expectation in expectations:
        keys = expectation.model_dump(by_alias=True)
        for at, (key, value) in enumerate(keys.items()):
            lines.append(f"{'    ' if at else '  - '}{key}: {_flow(value)}\n")
    return "".join(lines)


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    text = str(value)
    if re.fullmatch(r"[A-Za-z][\w ./-]*", text, re.ASCII) and yaml.safe_load(text) == text:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(sign if sign.isprintable() else f"\\U{ord(sign):08x}" for sign in quoted)


def _drafts(setup: SetUp, file: str) -> Iterator[Draft]:
    text = setup.text(file)
    for span in setup.scope.layout.unsent_spans(setup.saved_text(file)):
        blank = re.sub(r"[^\r\n]", " ", text[span.start : span.stop])
        text = text[: span.start] + blank + text[span.stop :]
    scope = _scope(setup, file)
    for sentence in sentences(text):
        for code, keys in rules_in(sentence):
            if scope and "change" in (keys.get("never") or {}):
                continue  # Its paths may start at the file's folder or at the project's.
            if scope:
                keys["when"] = {"change": scope}
                if "after" in keys.get("must", {}):
                    keys["must"]["after"] = keys.pop("when")
            yield Draft(
                Expectation.model_validate(keys | {"instruction": code.words}), file, code.line
            )


def _is_held_back(setup: SetUp, file: str) -> bool:
    reach = setup.reading.reach
    return all(reach[name].when != "start" for name in setup.aliases(file) if name in reach)


def _scope(setup: SetUp, file: str) -> list[str]:
    """Returns the globs of the work that a file is for, if it does not load in every session."""
    if not _is_held_back(setup, file):
        return []
    reach = next(filter(None, map(setup.reading.reach.get, setup.aliases(file))))
    folder = setup.scope.relative(reach.folder)
    return [posixpath.normpath(posixpath.join(folder, glob)) for glob in reach.globs or ["**"]]


def named_apart(drafts: Iterable[Draft], taken: Collection[str]) -> Iterator[Draft]:
    names = set(taken)
    for draft in drafts:
        name, number = draft.expectation.name, 1
        while name in names:
            number += 1
            name = f"{draft.expectation.name}-{number}"
        names.add(name)
        yield replace(draft, expectation=draft.expectation.model_copy(update={"name": name}))
