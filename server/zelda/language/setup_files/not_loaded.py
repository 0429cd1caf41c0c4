"""Reports what is written for the agent and never reaches it, from the layout's own reading."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from zelda.errors import Code
from zelda.language.setup_files.file import SetUpFile
from zelda.language.setup_files.repository import Repository
from zelda.setup.files import Scope
from zelda.setup.reading import Cause, Fault, Reach
from zelda.yamldoc.finding import Finding, Fix, Span, replacement
from zelda.yamldoc.lines import line_around

# These files are sound. They serve another agent, or sessions that start in another folder.
_SOUND: tuple[Cause, ...] = ("for-another-agent", "below-the-project")
_CODES: dict[Cause, Code] = {
    "paths-never-match": Code.PATHS_MATCH_NOTHING,
    "nothing-leads-to-it": Code.NOTHING_LEADS_HERE,
}
_FRONT_MATTER = "Start the file with three lines: ---, `description: …` and ---."
_LAST_SENTENCE = re.compile(r"(?s)(.*)\. ([A-Z].*)")


def not_loaded(file: SetUpFile) -> Iterator[Finding]:
    for fault in file.setup.reading.faults:
        if fault.file != file.path or fault.cause in _SOUND:
            continue
        if fault.cause != "nothing-leads-to-it" or not _is_sent_for(file):
            yield _from_fault(file, fault)
    yield from _ignored_imports(file)
    yield from _unmatched_globs(file)


def _is_sent_for(file: SetUpFile) -> bool:
    """Tells whether instructions send the agent to all such files, as in "read the nearest X"."""
    if not {"skills", "test", "tests"}.isdisjoint(file.path.split("/")[:-2]):
        return True  # It belongs to a skill or to a test's data.
    name = re.escape(posixpath.basename(file.path))
    pattern = re.compile(
        rf"\b(?:closest|nearest|nested|child|local|its|own|each|per-\w+)\b[^.\n]{{0,40}}{name}"
    )
    at_start = (path for path, reach in file.setup.reading.reach.items() if reach.when == "start")
    return bool(file.folder) and any(pattern.search(file.setup.text(path)) for path in at_start)


def _from_fault(file: SetUpFile, fault: Fault) -> Finding:
    span = _span(file, fault.span)
    parts = _LAST_SENTENCE.fullmatch(fault.message)
    said, remedy = parts.groups() if parts else (fault.message.removesuffix("."), _FRONT_MATTER)
    fix: Fix | None = None
    if fault.replacement is not None:
        fix = replacement(span, fault.replacement)
        if not fault.replacement:
            fix = replace(fix, title=f"Remove {file.text[span.start : span.end]}")
    if fault.cause == "import-missing" and fault.target:
        said, remedy = f"imports {fault.target}, which does not exist", "Correct it, or remove it."
        if moved := file.repository.history.renamed_to(fault.target):
            remedy = f"Git shows that it is now {moved}."
            fix = replacement(span, file.relative(moved).replace(" ", "\\ "))
        elif file.repository.exists(written := file.text[span.start : span.end]):
            remedy = f"An import starts at its own file. Write @{file.relative(written)}."
            fix = replacement(span, file.relative(written))
        elif file.repository.is_ignored(fault.target):
            return _ignored(fault.target, span)
    default = Code.IMPORT_NOT_LOADED if fault.cause.startswith("import-") else Code.NEVER_LOADED
    code = _CODES.get(fault.cause, default)
    return Finding(code, f"this file {said}", remedy, span, (), "warning", fix)


def _span(file: SetUpFile, characters: range) -> Span:
    """A fault of the whole file is shown on its first line."""
    if not characters:
        return line_around(file.text, 0)
    mark = int(file.text.startswith("\ufeff"))  # The reading does not count it.
    return Span(characters.start + mark, characters.stop + mark)


def _ignored_imports(file: SetUpFile) -> Iterator[Finding]:
    imports = file.setup.reading.imports.get(file.path, ())
    found = [one for one in imports if file.setup.find(one.target)]
    file.repository.ask_if_ignored(file.setup.behind_links(one.target) for one in found)
    for one in found:
        if file.repository.is_ignored(file.setup.behind_links(one.target)):
            yield _ignored(one.target, _span(file, one.span))


def _ignored(target: str, span: Span) -> Finding:
    message = f"this file imports {target}, which git ignores, so a fresh clone lacks it"
    remedy = "Commit it. If each person has their own, put <!-- zelda-ignore --> on this line."
    return Finding(Code.IMPORT_NOT_LOADED, message, remedy, span, (), "warning")


def _unmatched_globs(file: SetUpFile) -> Iterator[Finding]:
    reach = file.setup.reading.reach.get(file.path)
    if (
        reach is None
        or not reach.globs
        or _matches_a_file(file.repository, file.setup.scope, reach)
    ):
        return
    start = file.text.find(reach.globs[0])
    span = Span(start, start + len(reach.globs[0])) if start >= 0 else line_around(file.text, 0)
    message = f"no file matches {' or '.join(reach.globs)}, so this file does not load"
    remedy = f"Correct its paths. They start at {reach.folder or 'the root of the repository'}."
    yield Finding(Code.PATHS_MATCH_NOTHING, message, remedy, span, (), "warning")


@lru_cache(maxsize=512)
def _matches_a_file(repository: Repository, scope: Scope, reach: Reach) -> bool:
    """Matching is slow, so it is tried only on paths that hold a pattern's plain parts."""
    for glob in reach.globs:
        plain = re.split(r"\{.*\}|\[.*\]|[*?/\\!]", glob.lower())
        likely = repository.files
        for part in filter(None, plain):
            likely = [path for path in likely if part in path.lower()]
        if any(scope.layout.triggers(reach, path) for path in likely):
            return True
    return False
