"""Reports the paths and links that lead nowhere, with the new name where git shows a rename.

Git's history is the best evidence that a word is a path of this repository. Without it, the word
must start in one of the repository's folders, and nothing around it may suggest an example.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

from zelda.config.nearest import nearest
from zelda.errors import Code
from zelda.language.setup_files.file import SetUpFile, joined
from zelda.language.setup_files.prose import Kind, Mention, read_prose
from zelda.language.setup_files.wording import (
    is_claimed,
    is_denied,
    is_in_an_example,
    is_placeholder,
    may_be_invented,
)
from zelda.language.sources import names_in
from zelda.yamldoc.finding import Finding, Span, replacement

# A line number, an anchor or a test's name may follow a path.
_PATH = re.compile(
    r"(?<![^\s\"'(])((?:[\w.][\w.+@-]*+/(?:[\[(][\w.-]+[\])]/)*)*+[\w.+-]*+)"
    r"(?:[:#][\w:,()-]*)?(?![^\s\"'),;])"
)
_FILE_NAME = re.compile(r"[\w-]\.[a-z][a-z0-9]{0,6}$")
_BEFORE_A_PROGRAM = re.compile(r"\s*(?:\$ )?(?:(?:uv run|(?:ba)?sh|python3?|node|source) +)*")
_MADE_AT_RUN_TIME = (".db", ".sqlite", ".log", ".lock", ".pid", ".jsonl")
_NOT_A_LINK_TO_A_FILE = re.compile(r"^[a-zA-Z][\w+.-]*:|^[#~@]|^//|^www\.|[${}<>*|\\]")


class Reference(NamedTuple):
    mention: Mention
    written: str
    offset: int
    """Where it starts in the mention."""

    @property
    def span(self) -> Span:
        start = self.mention.start + self.offset
        return Span(start, start + len(self.written))

    @property
    def is_link(self) -> bool:
        return self.mention.kind == "link"

    @property
    def name(self) -> str:
        """The path alone, without escapes, a leading `./` or a trailing slash."""
        return (
            (unquote(self.written) if self.is_link else self.written).removeprefix("./").strip("/")
        )


def references(text: str) -> Iterator[Reference]:
    for mention in read_prose(text).mentions:
        for written, offset in _paths_in(mention.kind, mention.text):
            yield Reference(mention, written, offset)


@lru_cache(maxsize=4096)
def _paths_in(kind: Kind, text: str) -> list[tuple[str, int]]:
    if kind == "link":
        target = re.sub(r"[#?].*|:\d+(?:-\d+)?$", "", text)
        return (
            [(target, 0)] if target.strip("./") and not _NOT_A_LINK_TO_A_FILE.search(target) else []
        )
    words = ((found[1].rstrip("."), found.start()) for found in _PATH.finditer(text))
    return [(w, at) for w, at in words if w.strip("./") and ("/" in w or _FILE_NAME.search(w))]


def locate(file: SetUpFile, reference: Reference) -> str | None:
    """Returns the existing path that a reference means."""
    for path in _candidates(file, reference):
        if file.repository.exists(path):
            return path
    return None if reference.is_link else next(file.repository.find(_tail(reference)), None)


def stale_paths(file: SetUpFile) -> Iterator[Finding]:
    missing = [
        reference
        for reference in references(file.text)
        if not locate(file, reference) and _is_meant(file, reference)
    ]
    suspects = [(each, finding) for each in missing if (finding := _finding(file, each))]
    repository = file.repository
    repository.ask_if_ignored(path for each, _ in suspects for path in _candidates(file, each))
    for reference, finding in suspects:
        # A skill's own folder may be ignored as a whole, which says nothing about this path.
        paths = _candidates(file, reference)[:2]
        if not any(repository.is_ignored(p) or repository.is_in_submodule(p) for p in paths):
            yield finding


def _candidates(file: SetUpFile, reference: Reference) -> tuple[str, ...]:
    return _joined_to_each(tuple(file.bases), file.folder, reference.name, reference.is_link)


@lru_cache(maxsize=4096)
def _joined_to_each(
    bases: tuple[str, ...], folder: str, name: str, is_link: bool
) -> tuple[str, ...]:
    """A link is relative to its file, but the agent also finds one that starts where it works."""
    paths = [joined(base, name) for base in ((folder, *bases) if is_link else bases)]
    if name.startswith("../") and None in paths[:1]:
        return tuple(filter(None, paths))[:1]
    return tuple(dict.fromkeys(filter(None, paths)))


def _tail(reference: Reference) -> str:
    return re.sub(r"^(?:\.\./)+", "", reference.name)


def _is_meant(file: SetUpFile, reference: Reference) -> bool:
    mention, name = reference.mention, reference.name
    start, end = reference.offset, reference.offset + len(reference.written)
    if is_in_an_example(mention) and not file.is_instructions:
        return False
    if not is_placeholder(name) and is_claimed(mention, start, end):
        return True
    # An example that was a file of this very repository was meant to be looked at.
    return (
        file.is_instructions
        and "/" in name
        and bool(_FILE_NAME.search(name))
        and not is_denied(mention, start, end)
        and any(map(file.repository.once_had, _candidates(file, reference)))
    )


def _finding(file: SetUpFile, reference: Reference) -> Finding | None:
    candidates = _candidates(file, reference)
    if not candidates or file.layout.is_personal(reference.name):
        return None
    if former := _former_path(file, reference, candidates):
        moved = file.repository.history.renamed_to(former)
        if moved is None:
            # A skill's or a command's folder is often one that it fills itself.
            if not (file.is_instructions or reference.is_link or _FILE_NAME.search(former)):
                return None
            remedy = "It was in the repository before. Name what replaced it, or remove the text."
            return _warning(reference, "no longer exists", remedy)
        written = _respelt(file, reference, former, moved)
        return _warning(
            reference, "no longer exists", f"Git shows that it is now {moved}.", written
        )
    if not _is_surely_a_path(file, reference, candidates):
        return None
    remedy = "Correct it or remove it. If it is an example, put <!-- zelda-ignore --> on its line."
    name = posixpath.basename(reference.name)
    beside = (n for p in candidates for n in names_in((file.repository.root / p).parent))
    if meant := nearest(name, beside):
        remedy = f"Did you mean {meant}? {remedy.partition('. ')[2]}"
    return _warning(reference, "does not exist", remedy)


def _former_path(file: SetUpFile, reference: Reference, candidates: tuple[str, ...]) -> str | None:
    repository = file.repository
    mention = reference.mention
    is_one_name = "/" not in reference.name and not reference.written.startswith("./")
    if is_one_name and not reference.is_link:
        # Many things are called config.json or build/, so one name needs a plain context too.
        end = reference.offset + len(reference.written)
        is_argument = not _BEFORE_A_PROGRAM.fullmatch(mention.text[: reference.offset])
        if (
            is_argument
            or reference.name.endswith(_MADE_AT_RUN_TIME)
            or not file.is_instructions
            or may_be_invented(mention, reference.offset, end)
        ):
            return None
    # Words such as build/test or a package's name have a slash too.
    looks_like_a_path = _FILE_NAME.search(reference.name) or reference.written.endswith("/")
    if mention.kind == "word" and not looks_like_a_path:
        return None
    if exact := next(filter(repository.once_had, candidates), None):
        return exact
    tail = _tail(reference)
    if reference.is_link or not looks_like_a_path or (is_one_name and not _FILE_NAME.search(tail)):
        return None
    elsewhere = repository.listed.ending_in(tail) or repository.history.removed.ending_in(tail)
    return next((path for path in elsewhere if path.startswith(file.home)), None)


def _is_surely_a_path(file: SetUpFile, reference: Reference, candidates: tuple[str, ...]) -> bool:
    name, mention, repository = reference.name, reference.mention, file.repository
    is_file_name = bool(_FILE_NAME.search(name))
    end = reference.offset + len(reference.written)
    if reference.is_link:
        is_site_path = reference.written.startswith("/") and not is_file_name
        return not is_site_path and (is_file_name or "/" in reference.written)
    if "/" not in name or name.startswith("../") or may_be_invented(mention, reference.offset, end):
        return False
    # A command's arguments are often made up, to show how it is used. Its program is not.
    is_argument = not _BEFORE_A_PROGRAM.fullmatch(mention.text[: reference.offset])
    if "[" in name or is_argument or file.is_about_a_submodule:
        return False
    if not (is_file_name or (mention.kind == "code" and reference.written.endswith("/"))):
        return False
    if file.layout.home_of(name) is not None:
        return False  # Text often explains the agent's own files, whether or not they are used.
    folder, _, last = name.rpartition("/")
    parents = [repository.root / posixpath.dirname(path) for path in candidates]
    beside = [each.casefold() for parent in parents for each in names_in(parent)]
    has_a_namesake = is_file_name and any(repository.find(last))
    if not file.is_instructions:
        # A skill may work in another repository, or build an example. So it takes a near miss.
        return is_file_name and (last.casefold() in beside or (bool(beside) and has_a_namesake))
    if mention.kind != "code":
        return is_file_name and bool(beside)
    top = name.partition("/")[0]
    starts_here = any(repository.exists(posixpath.join(base, top)) for base in file.bases)
    return (
        bool(beside)
        or (starts_here and has_a_namesake)
        or ("/" in folder and any(repository.find(folder)))
    )


def _respelt(file: SetUpFile, reference: Reference, former: str, moved: str) -> str:
    """Writes the new path from the same folder as the old one was written, where that works."""
    written, name = reference.written, reference.name
    if written.startswith("/"):
        return quote(f"/{moved}")
    bases = [file.folder, *file.bases, former.removesuffix(name).rstrip("/")]
    base = next((each for each in bases if joined(each, name) == former), "")
    new = posixpath.relpath(f"/{moved}", f"/{base}")
    if new.startswith("../") and not reference.is_link and not name.startswith("../"):
        new = posixpath.relpath(f"/{moved}", f"/{file.home}")
    if written.startswith("./") and not new.startswith("../"):
        new = f"./{new}"
    if written.endswith("/"):
        new += "/"
    return new.replace(" ", "%20") if reference.is_link else new


def _warning(reference: Reference, problem: str, remedy: str, new: str | None = None) -> Finding:
    fix = replacement(reference.span, new) if new else None
    message = f"{reference.written} {problem}"
    return Finding(Code.PATH_NOT_FOUND, message, remedy, reference.span, (), "warning", fix)
