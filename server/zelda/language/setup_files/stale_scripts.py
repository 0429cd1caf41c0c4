"""Reports the package scripts, make targets, just recipes and project scripts that are gone.

Text seldom says in which folder a command runs. So a name counts as there if any file of the
repository defines it, unless it has left the file nearest to the instructions.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from zelda.config.nearest import nearest
from zelda.errors import Code
from zelda.language.projects import FileStamp, stamps
from zelda.language.setup_files.file import SetUpFile
from zelda.language.setup_files.prose import Mention, read_prose
from zelda.language.setup_files.repository import Repository
from zelda.language.setup_files.runners import JUST, MAKE, PACKAGE, PYTHON, Runner
from zelda.language.setup_files.wording import is_claimed, is_placeholder, may_be_invented
from zelda.language.sources import text_of
from zelda.yamldoc.finding import Finding, Span, replacement

_START = r"(?:^\s*(?:\$ )?|(?:&&|\|\||;)\s*)(?:\w+=\S*\s+)*"
_NAME = r"(?P<name>[a-zA-Z][\w:-]*+)(?![^\s;&|)])"
_OPTIONS = r"(?:(?:--filter|-F|-C|--dir|--prefix|--cwd|workspace)[ =]\S+ +|-[rsw] +|--silent +)*"
# Each has whether the name can only be a script. Otherwise it may also be an installed program.
_CALLS = [
    (re.compile(_START + pattern + _NAME), runner, is_script)
    for pattern, runner, is_script in (
        (rf"p?npm +{_OPTIONS}run(?:-script)? +{_OPTIONS}", PACKAGE, True),
        (r"npm +(?=test\b)", PACKAGE, True),
        (rf"(?:(?:pnpm|yarn) +{_OPTIONS}|(?:yarn|bun) +{_OPTIONS}run +)", PACKAGE, False),
        (r"make +(?:-C +\S+ +|-j ?\d+ +|-[sBk] +|\w+=\S* +)*", MAKE, True),
        (r"just +", JUST, True),
        (r"(?:(?:uv|poetry|pdm) +run +)?poe +", PYTHON, True),
        (r"(?:uv|poetry|pdm) +run +", PYTHON, False),
    )
]
# After one of these, a command may well run in another folder.
_ELSEWHERE = re.compile(
    r"\bcd |--(?:filter|dir|prefix|cwd)\b| -[CFr] |\bworkspace |\b(?:[Ff]rom|[Ii]n) `[^`]*/"
)
_SUBHEADING = re.compile(r"\n##+ ")
_LOOK_BACK = 300
_USUAL_SCRIPTS = ("build", "test", "lint", "dev", "format", "typecheck", "type-check", "clean")
_ENGLISH = ("sure", "a", "an", "the", "it", "changes", "target", "command", "script", "run")


class _Call(NamedTuple):
    runner: Runner
    name: str
    offset: int
    is_script: bool


def stale_scripts(file: SetUpFile) -> Iterator[Finding]:
    if file.is_about_a_submodule:
        return
    above = cache(partial(_above, file))
    known: dict[Runner, frozenset[str] | None] = {}
    for mention in read_prose(file.text).mentions:
        for call in _calls(mention.text) if mention.kind in ("code", "block") else ():
            if call.runner not in known:
                known[call.runner] = _defined(file.repository, call.runner)
            names = known[call.runner]
            if names is None or _fits_a_pattern(call.name, names):
                continue
            if call.name not in names:
                everywhere = tuple(f"**/{name}" for name in call.runner.files)
                finding = _finding(file, mention, call, names, everywhere)
            else:
                finding = _left_the_nearest(file, mention, call, above(call.runner))
            if finding:
                yield finding


def _above(file: SetUpFile, runner: Runner) -> dict[str, frozenset[str] | None]:
    """Reads the names in the files beside and above the instructions, the nearest first."""
    paths = (posixpath.join(base, name) for base in file.bases for name in runner.files)
    existing = filter(file.repository.exists, paths)
    return {path: runner.names(text_of(file.repository.root / path)) for path in existing}


def _left_the_nearest(
    file: SetUpFile, mention: Mention, call: _Call, above: dict[str, frozenset[str] | None]
) -> Finding | None:
    if not above or any(names is None or call.name in names for names in above.values()):
        return None
    before = file.text[max(0, mention.start - _LOOK_BACK) : mention.start]
    before = _SUBHEADING.split(before)[-1]
    if not (file.names and file.is_instructions) or _ELSEWHERE.search(before + mention.line):
        return None
    # With no names to go by, only git's history can make this a finding.
    return _finding(file, mention, call, frozenset(), (next(iter(above)),))


@lru_cache(maxsize=4096)
def _calls(line: str) -> list[_Call]:
    return [
        _Call(runner, found["name"], found.start("name"), is_script)
        for pattern, runner, is_script in _CALLS
        for found in pattern.finditer(line.partition(" #")[0])
        if found["name"] not in _ENGLISH and not found["name"].endswith((":", "-"))
    ]


def _finding(
    file: SetUpFile, mention: Mention, call: _Call, names: frozenset[str], globs: tuple[str, ...]
) -> Finding | None:
    runner, name, repository = call.runner, call.name, file.repository
    start, end = call.offset, call.offset + len(name)
    if is_placeholder(name) or not is_claimed(mention, start, end):
        return None
    definition = runner.definition.replace("NAME", re.escape(name))
    was_defined = re.search(definition, repository.history.earlier_lines(globs), re.MULTILINE)
    is_script = call.is_script or (runner is PACKAGE and (":" in name or name in _USUAL_SCRIPTS))
    if was_defined and not is_script and _is_installed(repository, runner, name):
        return None
    if not was_defined:
        if runner is MAKE and any(repository.find(name)):
            return None  # Make takes a file for a target.
        is_ours = names and file.is_instructions and not may_be_invented(mention, start, end)
        if not (is_ours and is_script) or "%" in names:  # Some rule takes any name.
            return None
    span = Span(mention.start + start, mention.start + end)
    state = "no longer has the" if was_defined else "has no"
    owner = f"the repository's {runner.files[0]}" if globs[0].startswith("*") else globs[0]
    message = f"{owner} {state} {runner.noun} '{name}'"
    remedy, fix = f"Name a {runner.noun} that exists, or remove the command.", None
    if meant := nearest(name, sorted(each for each in names if "%" not in each)):
        remedy, fix = f"Did you mean {meant}?", replacement(span, meant)
    return Finding(Code.SCRIPT_NOT_FOUND, message, remedy, span, (), "warning", fix)


def _is_installed(repository: Repository, runner: Runner, name: str) -> bool:
    """Tells whether a name that was a script is now that of a dependency, or a built-in command."""
    if name in ("install", "add", "publish", "pack", "version", "setup", "audit", "update", "link"):
        return True
    if name == "cli":
        return False  # A package such as @acme/cli calls its program something else.
    quoted = re.compile(rf'["/]{re.escape(name)}(?:[\[<>=~]|",|":\s*"(?:[\^~\d*]|\w+:|latest))')
    return any(quoted.search(text_of(path)) for path in _manifests(repository, runner))


def _fits_a_pattern(name: str, names: frozenset[str]) -> bool:
    parts = (each.partition("%") for each in names if "%" in each and each != "%")
    return any(name.startswith(head) and name.endswith(tail) for head, _, tail in parts)


def _defined(repository: Repository, runner: Runner) -> frozenset[str] | None:
    return _read_all(runner, tuple(stamps(_manifests(repository, runner)).items()))


@lru_cache(maxsize=8)
def _manifests(repository: Repository, runner: Runner) -> list[Path]:
    endings = tuple(name[1:] if name[0] == "*" else f"/{name}" for name in runner.files)
    return [repository.root / file for file in repository.files if f"/{file}".endswith(endings)]


@lru_cache(maxsize=8)
def _read_all(runner: Runner, files: tuple[tuple[Path, FileStamp], ...]) -> frozenset[str] | None:
    """Unites the files' names. If the topmost file cannot be read, nothing is known."""
    by_depth = sorted((path for path, stamp in files if stamp), key=lambda path: len(path.parts))
    found = [runner.names(text_of(path)) for path in by_depth]
    if None in found[:1]:
        return None
    return frozenset(name for names in found for name in names or ())
