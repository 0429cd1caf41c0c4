"""Completes git refs. It reads the repository's files, because typing must start no program."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from zelda.config.discovery import is_file, is_folder, repository_root
from zelda.language.completion.cursor import AtValue
from zelda.language.completion.suggestion import MOST_SUGGESTIONS, Suggestion, text_value
from zelda.language.sources import Source, text_of
from zelda.yamldoc.reader import MAX_BYTES

_NAMESPACES = {"heads": "branch", "tags": "tag", "remotes": "remote branch"}


def git_refs(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    store = _ref_store(source.project.root)
    typed = cursor.typed.casefold()
    matching = (
        text_value(cursor, name, "reference", meaning)
        for name, meaning in (_refs(store) if store else ())
        if typed in name.casefold() and name.isprintable()
    )
    return islice(matching, MOST_SUGGESTIONS)


def ref_names(folder: Path) -> list[str] | None:
    """Lists every short way to write a branch or a tag. Returns None if the files cannot tell."""
    store = _ref_store(folder)
    if store is None or is_folder(store / "reftable"):
        return None
    packed = text_of(store / "packed-refs")
    if len(packed) >= MAX_BYTES:
        return None
    names = []
    for space in _NAMESPACES:
        for name in [*re.findall(rf" refs/{space}/(.+)", packed), *_loose(store / "refs" / space)]:
            names += [name.removesuffix("/HEAD"), f"{space}/{name}"]
    return names


def _ref_store(start: Path) -> Path | None:
    """Returns the git directory that holds the refs. Linked worktrees share the main one's."""
    git = repository_root(start) / ".git"
    if is_file(git):
        git = git.parent / text_of(git).removeprefix("gitdir:").strip()
    return git / text_of(git / "commondir").strip() if is_folder(git) else None


def _refs(store: Path) -> Iterator[tuple[str, str]]:
    yield "HEAD", "the commit that is checked out"
    packed = text_of(store / "packed-refs")
    names = {
        space: {*re.findall(rf" refs/{space}/(.+)", packed), *_loose(store / "refs" / space)}
        for space in _NAMESPACES
    }
    for space, meaning in _NAMESPACES.items():
        for name in sorted(names[space]):
            if not name.endswith(("/HEAD", ".lock")):
                # Where a tag and a branch share a name, git takes the tag.
                shadowed = space != "tags" and name in names["tags"]
                yield f"{space}/{name}" if shadowed else name, meaning


def _loose(folder: Path) -> Iterator[str]:
    if is_folder(folder):
        for below, _, names in os.walk(folder):
            yield from (Path(below, name).relative_to(folder).as_posix() for name in names)
