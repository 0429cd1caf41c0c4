"""Reports expectations that name what the project does not have."""

import json
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from zelda.config.discovery import is_folder
from zelda.config.kinds import RUN, SUITE
from zelda.config.nearest import nearest
from zelda.errors import Code
from zelda.language.completion.scripts import commands_in
from zelda.language.completion.suggestion import needs_quotes
from zelda.language.expectations.instructions import lines_saying, markdown_of, words_of
from zelda.language.sources import Source, names_in
from zelda.yamldoc.document import Document, Node
from zelda.yamldoc.finding import Edit, Finding, Fix, KeyPath, Severity

if TYPE_CHECKING:
    from zelda.language.expectations.project_setup import ProjectSetUp

_ACTIONS = ("when", "must", "never", "after", "before")
# A tool, a plugin's skill and a server's tool are named in no file of the project.
_FROM_ELSEWHERE = re.compile(r"^[A-Z]|:|__")
_SCRIPT = re.compile(r"(?:make|(?:npm|pnpm|yarn|bun) run) (?=\w)")
_WILDCARD = re.compile(r"[*?\[{\\]")


def unknown_in_expectations(source: Source, document: Document) -> Iterator[Finding]:
    if source.kind is RUN:
        return
    project, listed = _Project(source), document.get("expect")
    # Such a suite works on other files than those on disk.
    is_elsewhere = source.kind is SUITE and (document.get("repo") or document.get("ref"))
    for number, item in enumerate(listed.items or () if listed else ()):
        for key, node, path in _texts(item, ("expect", number)):
            if key == "instruction":
                yield from project.missing_instruction(node, path)
            elif key == "use":
                yield from project.unknown_helper(node, path)
            elif key == "run" and not is_elsewhere:
                yield from project.misspelt_script(node, path)
            elif key in ("change", "read", "in") and not is_elsewhere:
                yield from project.missing_path(node, path, path[2:4] == ("must", "read"))
    if (used := document.get("triggers", "use")) and _is_text(used):
        yield from project.unknown_helper(used, ("triggers", "use"))


def _texts(mapping: Node, at: KeyPath) -> Iterator[tuple[str, Node, KeyPath]]:
    for key, (_, node) in (mapping.entries or {}).items():
        if key in _ACTIONS:
            yield from _texts(node, (*at, key))
        elif _is_text(node):
            yield key, node, (*at, key)
        for number, item in enumerate(node.items or ()):
            if _is_text(item):
                yield key, item, (*at, key, number)


def _is_text(node: Node) -> bool:
    return isinstance(node.value, str) and bool(node.value.strip())


class _Project:
    """Reads each part of the project only if an expectation speaks of it."""

    def __init__(self, source: Source) -> None:
        self._project = source.project

    @cached_property
    def _setup(self) -> "ProjectSetUp":
        from zelda.language.expectations.project_setup import project_setup  # Slow to load.

        return project_setup(self._project)

    @cached_property
    def _markdown(self) -> tuple[str, ...]:
        return tuple(markdown_of(self._setup.setup).values())

    @cached_property
    def _commands(self) -> list[str]:
        return [command for command, _ in commands_in(self._project.root)]

    def missing_instruction(self, node: Node, path: KeyPath) -> Iterator[Finding]:
        is_there, meant = _looked_up(node.value, self._markdown)
        if not is_there:
            message = "no line of the set-up has these words"
            remedy = (
                "Copy them from the line, or remove the expectation if its instruction is gone."
            )
            yield _finding(Code.INSTRUCTION_NOT_FOUND, message, remedy, node, path, meant)

    def unknown_helper(self, node: Node, path: KeyPath) -> Iterator[Finding]:
        name = node.value.lstrip("/")
        if name in self._setup.names or _FROM_ELSEWHERE.search(name):
            return
        meant = nearest(name, self._setup.names)
        message = f"the set-up has no skill, sub-agent or MCP server named '{name}'"
        remedy = "That is fine if it is built into the agent, or comes from a plugin or a server."
        severity: Severity = "warning" if meant else "info"
        yield _finding(Code.EXPECTATION_NAME_UNKNOWN, message, remedy, node, path, meant, severity)

    def misspelt_script(self, node: Node, path: KeyPath) -> Iterator[Finding]:
        """A script may be defined in another folder or file, so only a near miss is reported."""
        if not (runner := _SCRIPT.match(node.value)):
            return
        name, space, rest = node.value[runner.end() :].partition(" ")
        known = [one[runner.end() :] for one in self._commands if one.startswith(runner[0])]
        if meant := _misspelling_of(name, known):
            message = f"the project has no script named '{name}'"
            mended = runner[0] + meant + space + rest
            yield _finding(Code.EXPECTATION_NAME_UNKNOWN, message, "", node, path, mended)

    def missing_path(self, node: Node, path: KeyPath, must_exist: bool) -> Iterator[Finding]:
        """The agent may make a file, so only a misspelt folder or a file to read is reported."""
        parts, folder = node.value.split("/"), self._project.root
        for at, part in enumerate(parts if must_exist else parts[:-1]):
            if _WILDCARD.search(part) or part in ("..", "~") or not (part or at):
                return
            if part not in ("", ".", *(names := names_in(folder))):
                near = (name for name in names if must_exist or is_folder(folder / name))
                meant = _misspelling_of(part, near)
                if meant or must_exist:
                    message = f"the project has no {'/'.join(parts[: at + 1])}"
                    remedy = "Globs start at the project's folder."
                    mended = meant and "/".join([*parts[:at], meant, *parts[at + 1 :]])
                    yield _finding(
                        Code.EXPECTATION_NAME_UNKNOWN, message, remedy, node, path, mended
                    )
                return
            folder /= part


@lru_cache(maxsize=256)
def _looked_up(words: str, texts: tuple[str, ...]) -> tuple[bool, str | None]:
    """Tells whether a text has the words, and else gives the line that they may have become."""
    if any(list(lines_saying(words, text)) for text in texts):
        return True, None
    lines = (words_of(line) for text in texts for line in text.split("\n"))
    return False, next(iter(get_close_matches(words[:500], lines, n=1, cutoff=0.75)), None)


def _misspelling_of(word: str, names: Iterable[str]) -> str | None:
    """`lint-go` is no misspelling of `lint`, but `lnit` is."""
    known = list(names)
    if word in known:
        return None
    swapped = (name for name in known if sorted(name) == sorted(word))
    others = [name for name in known if abs(len(name) - len(word)) <= 1]
    return next(swapped, None) or next(iter(get_close_matches(word, others, 1, 0.8)), None)


def _finding(
    code: Code,
    message: str,
    remedy: str,
    node: Node,
    path: KeyPath,
    meant: str | None,
    severity: Severity = "warning",
) -> Finding:
    fix = None
    if meant:
        remedy = f"Did you mean '{meant}'?"
        written = json.dumps(meant, ensure_ascii=False) if needs_quotes(meant) else meant
        if node.style not in ("|", ">"):
            fix = Fix(f"Change to {written}", (Edit(node.span, written),))
    return Finding(code, message, remedy, node.span, path, severity, fix)
