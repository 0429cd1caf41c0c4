"""Which files of a repository make up a project's set-up. Paths are relative to the repository."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

_IMPORT = re.compile(r"(?:^|(?<=\s))@((?:[^\s\\]|\\ )+)")
_ONLY_PROSE = re.compile(r"(?i)(?:^|/)(?!README|CHANGELOG|CONTRIBUTING)[^/]+\.mdx?$")
_CODE = re.compile(r"(?ms)^ {0,3}(`{3,}|~{3,}).*?(?:^ {0,3}\1|\Z)|`[^`\n]*`")


def is_personal(path: str) -> bool:
    """One person's additions, which are never part of a team's set-up."""
    return posixpath.basename(path) == "CLAUDE.local.md" or f"/{path}".endswith(
        "/.claude/settings.local.json"
    )


@dataclass(frozen=True)
class Scope:
    """A project within its repository. The set-up lies in, below and above its folder."""

    folder: str
    extra: tuple[str, ...] = ()
    """The files and folders of `setupPaths`."""

    @cached_property
    def chain(self) -> list[str]:
        """The folders from the repository's root down to the project's."""
        parts = self.folder.split("/") if self.folder else []
        return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]

    def holds(self, path: str) -> bool:
        if any(is_within(path, extra) for extra in self.extra):
            return not is_personal(path)
        found = re.search(r"(?:^|/)(?:\.claude(?:/|$)|(?:CLAUDE|AGENTS)\.md$|\.mcp\.json$)", path)
        if not found or is_personal(path):
            return False
        home = path[: found.start()]
        return home in self.chain or is_within(home, self.folder)

    def relative(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self.folder}")


@dataclass(frozen=True)
class SetUp:
    scope: Scope
    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """The set-up's symbolic links, each with the path that it leads to."""
    imported: frozenset[str] = frozenset()
    """Files that a CLAUDE.md or a rule imports."""

    def text(self, path: str) -> str:
        return self.files[path].decode("utf-8-sig", errors="replace")

    def steering(self) -> list[str]:
        """The files and links that change with the set-up.

        One that is imported but serves the code too, such as package.json or the README, stays
        with the code.
        """
        return [
            path
            for path in [*self.files, *self.links]
            if any(map(self.scope.holds, self.aliases(path))) or _ONLY_PROSE.search(path)
        ]

    def aliases(self, path: str) -> list[str]:
        """Every name under which Claude Code finds a file: its own, and those through links."""
        return [path] + [
            link + path.removeprefix(target)
            for link, target in self.links.items()
            if is_within(path, target)
        ]

    def find(self, name: str) -> str | None:
        """The file that Claude Code reads under this name."""
        return next((path for path in self.files if name in self.aliases(path)), None)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def is_instructions(path: str) -> bool:
    return posixpath.basename(path) in ("CLAUDE.md", "AGENTS.md") or (
        "/.claude/rules/" in f"/{path}" and path.endswith(".md")
    )


def imports(path: str, text: str) -> Iterator[str]:
    """The paths that `@path` in a Markdown file names, where they could lie in the repository."""
    for found in _IMPORT.finditer(_CODE.sub(" ", text)):
        target = found[1].replace("\\ ", " ").split("#")[0]
        if target and not target.startswith(("~", "/")):
            yield posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
