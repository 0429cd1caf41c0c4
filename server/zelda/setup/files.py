"""Says which files make up a project's set-up. Paths are relative to the repository."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from zelda.errors import Code, ZeldaError
from zelda.setup.layout import Layout, McpServer, Outsider
from zelda.setup.reading import Reading

T = TypeVar("T")
_MARKDOWN = re.compile(r"(?i)\.mdx?$")
_FOR_PEOPLE = re.compile(r"(?i)(?:^|/)(?:README|CHANGELOG|CONTRIBUTING)[^/]*$")
_MOST_LINKS = 40  # Links can lead in a circle.


@dataclass(frozen=True)
class Scope:
    """Places a project within its repository. Its set-up lies in, below and above it."""

    layout: Layout
    folder: str
    extra: tuple[str, ...] = ()
    """These are the files and folders of `setupPaths`."""

    @cached_property
    def chain(self) -> list[str]:
        """Lists the folders from the repository's root down to the project's."""
        parts = self.folder.split("/") if self.folder else []
        return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]

    def holds(self, path: str) -> bool:
        if any(is_within(path, extra) for extra in self.extra):
            return not self.layout.is_personal(path)
        home = self.layout.home_of(path)
        if home is None or self.layout.is_personal(path):
            return False
        return home in self.chain or is_within(home, self.folder)

    def relative(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self.folder}")


@dataclass(frozen=True)
class SetUp:
    scope: Scope
    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """These are the set-up's symbolic links, each with the path that it leads to."""
    imported: frozenset[str] = frozenset()
    """The instructions import these files, and they exist."""
    present: frozenset[str] = frozenset()
    """These files exist too. They are no part of the set-up, but explain an import that fails."""

    @cached_property
    def reading(self) -> Reading:
        """Says what the agent makes of these files. They must not change once this is asked."""
        return self.scope.layout.read(self)

    def with_imports(self, exists: Callable[[str], bool]) -> "SetUp":
        """Returns a set-up that knows which of the files that it names exist.

        Whoever reads a set-up calls this each time it has added files, and then adds those that
        are `imported`, until there are no more. `exists` is true of files and of links.
        """
        fresh = replace(self, present=frozenset())
        imported = set()
        for imports in fresh.reading.imports.values():
            for one in imports:
                imported |= {one.target, self.behind_links(one.target)}
        missing = {path for path in imported if not exists(path)}
        # A folder on the way may be a link that has not been read yet.
        folders = {path[:at] for path in missing for at, sign in enumerate(path) if sign == "/"}
        return replace(
            self,
            imported=frozenset([*(imported - missing), *filter(exists, folders)]),
            present=frozenset(
                path for path in fresh.reading.looked_for if exists(self.behind_links(path))
            ),
        )

    def exists(self, name: str) -> bool:
        """Tells whether there is a file that the set-up holds or names."""
        return name in self.present or self.find(name) is not None

    def text(self, path: str) -> str:
        return self.files[path].decode("utf-8-sig", errors="replace")

    def saved_text(self, path: str) -> str:
        """Keeps a byte order mark, which can change how an agent reads the first line."""
        return self.files[path].decode(errors="replace")

    def parsed(self, path: str, parse: Callable[[str], T]) -> T:
        """Reads a file of settings. `parse` raises ValueError, with the cause, for a broken one."""
        try:
            return parse(self.text(path))
        except ValueError as cause:
            raise ZeldaError(
                Code.SETUP_FILE_INVALID,
                f"{self.scope.relative(path)} is not valid: {cause}",
                "Fix the file. Without it, the agent would not have the set-up that you mean "
                "to test.",
            ) from None

    def steering(self) -> frozenset[str]:
        """Returns the files and links that change with the set-up.

        What the set-up imports or links to, but surely serves the code too, stays with the code.
        Examples are package.json and the README.
        """
        return self._steering

    @cached_property
    def _steering(self) -> frozenset[str]:
        return frozenset(
            path
            for path in [*self.files, *self.links]
            if self.owns(path)
            or self.is_in_linked_folder(path)
            or (path in self.links and any(map(self.scope.holds, self.aliases(path))))
            or self._only_instructs(path)
        )

    def owns(self, path: str) -> bool:
        """Tells whether a path lies where only set-up does: in the usual places, or in a plugin."""
        return self.scope.holds(path) or self.is_in_a_plugin(path)

    def is_in_a_plugin(self, path: str) -> bool:
        return any(is_within(path, place) for place in self._plugin_places)

    @cached_property
    def _plugin_places(self) -> set[str]:
        paths = self.reading.additions.paths
        return {*paths, *filter(None, map(self.behind_links, paths))}

    def _only_instructs(self, path: str) -> bool:
        if _FOR_PEOPLE.search(path):
            return False
        return self._is_read(path) or bool(_MARKDOWN.search(path) and path in self.imported)

    def _is_read(self, path: str) -> bool:
        """Tells whether the agent reads this file of its own accord, under one of its names."""
        return any(
            self.scope.holds(name) and self.scope.layout.reads(name) for name in self.aliases(path)
        )

    @cached_property
    def _linked_folders(self) -> tuple[str, ...]:
        """Lists the linked folders that hold set-up, as opposed to code that a skill links to."""
        read = [path for path in self.files if self._is_read(path)] if self.links else []
        folders = {f"{target}/" for target in self.links.values()}
        return tuple(
            folder
            for folder in folders
            if any(path.startswith(folder) and not self.scope.holds(path) for path in read)
        )

    def is_in_linked_folder(self, path: str) -> bool:
        return path.startswith(self._linked_folders)

    def is_document(self, path: str) -> bool:
        """Tells whether this is Markdown among the project's own files, which code may read too."""
        return bool(_MARKDOWN.search(path)) and not (
            self.owns(path) or self.is_in_linked_folder(path)
        )

    def behind_links(self, name: str) -> str:
        """Returns the path that a name leads to, whether or not a file is there."""
        for _ in range(_MOST_LINKS):
            if not (link := next((link for link in self.links if is_within(name, link)), None)):
                break
            name = posixpath.normpath(self.links[link] + name.removeprefix(link))
        return name

    def aliases(self, path: str) -> list[str]:
        """Lists every name under which the agent finds a file: its own, and those through links."""
        names = [path]
        for name in names:  # The list grows as it is read, since a link may lead to a link.
            through = (
                link + name.removeprefix(target)
                for link, target in self.links.items()
                if is_within(name, target) and not is_within(link, target)
            )
            if len(names) < _MOST_LINKS:
                names += [alias for alias in through if alias not in names]
        return names

    def files_by_name(self) -> dict[str, str]:
        """Gives the file behind each name in the set-up's own places, links included."""
        return {
            name: file
            for file in self.files
            for name in self.aliases(file)
            if self.scope.holds(name)
        }

    def is_instructions(self, path: str) -> bool:
        """Tells whether a file is read as instructions, by its own name, a link or an import."""
        layout = self.scope.layout
        return any(
            layout.is_instructions(name) or name in self.imported for name in self.aliases(path)
        )

    def named_imports(self) -> set[str]:
        """Returns the paths that the agent would import, whether or not they exist."""
        imports = self.reading.imports.values()
        return {self.behind_links(one.target) for in_file in imports for one in in_file}

    def mcp_servers(self, names: Sequence[str] | None = None) -> list[McpServer]:
        """Returns all of them, or only those that `execution.mcpServers` names."""
        servers = self.scope.layout.mcp_servers(self)
        return [server for server in servers if names is None or server.name in names]

    def outsiders(self, names: Sequence[str] | None) -> list[Outsider]:
        """Returns all that starts or is fetched, given the `names` of `execution.mcpServers`."""
        added = self.reading.additions
        servers = added.servers if names is None else ()
        return [*self.mcp_servers(names), *servers, *added.downloads]

    def find(self, name: str) -> str | None:
        """Returns the file that the agent reads under this name."""
        path = self.behind_links(name)
        return path if path in self.files else None


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")
