"""Takes out of the judge's evidence whatever would show which variant the agent had.

Every trial of a run is blinded with the text of all the run's variants. With only its own, one side
would lose lines that the other side keeps. Nothing is put in the place of what goes, because a
marker would tell the sides apart as well as the text did.
"""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

from zelda.git import Store
from zelda.records.actions import Action
from zelda.records.files import Record
from zelda.setup.files import SetUp

# A shorter line, such as "}" or "pytest", is too common to show by itself where it came from.
_SHORTEST_LINE = 12
# Within a longer line of output, a shorter match is more likely chance than a copy.
_SHORTEST_PASSAGE = 30
_LINE_NUMBER = re.compile(r"^\s*\d+[\t:→-]")
_MARKUP = "-+*#>│├└─ \t"
_HEADING = re.compile(r"\s*#+ ")
_PATH = re.compile(r"[\w.@+/\\-]+")
_GLOB = re.compile(r"(?<![\w/*])\w*\*[\w.*]*")
_WORD_START = re.compile(r"(?<!\w)\S")
_FAILED_LOOK = re.compile(r"^Exit code \d+$|\*\S*: No such file or directory$")
_VIEWER = re.compile(r"\s*(?:cat|head|tail|nl|wc|ls|tree|stat|grep|rg|sed -n|git show|test -\w) ")
_HARMLESS_REDIRECTION = re.compile(r"2>\s*(?:/dev/null|&1)")
_ABOUT_A_HELPER = re.compile(r"(?i)skill|sub-?agent|mcp|server|slash command|(?<!\S)/\w")


class Blinding(Record):
    """Holds the text and the names of all the set-ups of a run. It is kept with the snapshot."""

    lines: list[str] = []
    unended: list[tuple[str, str]] = []
    """These are the last lines that have no line break, each after the line that precedes it."""
    paths: list[str] = []
    """These are the set-ups' files, and the names under which the agent looks for a set-up."""
    helpers: list[str] = []
    """These are the names of the skills, commands and sub-agents."""
    compared: bool = False
    """The run has several variants."""

    @classmethod
    def of(cls, setups: Iterable[SetUp], *, compared: bool = False) -> Self:
        lines: set[str] = set()
        unended: set[tuple[str, str]] = set()
        paths: set[str] = set()
        helpers: set[str] = set()
        for setup in setups:
            layout = setup.scope.layout
            paths.update(layout.entry_names)
            for path in setup.steering():
                names = setup.aliases(path)
                paths.update(names, map(setup.scope.relative, names))
                for kind, name in filter(None, map(layout.classify, names)):
                    if kind in ("skill", "command", "agent"):
                        helpers.add(name.replace("/", ":"))
                if path in setup.files and b"\0" not in setup.files[path]:
                    text = setup.text(path)
                    lines.update(map(_bare, text.splitlines()))
                    if _filled_lines(text.rpartition("\n")[2]):
                        unended.add(_ending(text))
                    helpers.update(re.findall(r"(?m)^name: *[\"']?([\w:-]+)", text))
        return cls(
            lines=sorted(lines),
            unended=sorted(unended, key=lambda pair: (-len(pair[1]), pair)),
            paths=sorted(paths),
            helpers=sorted(helpers),
            compared=compared,
        )

    async def keep_in(self, store: Store) -> str:
        """Stores it, and returns the id of its blob."""
        blob = await store.write_blob(self.model_dump_json().encode())
        store.keep(blob)
        return blob

    @classmethod
    async def read_from(cls, store: Store, blob: str) -> Self:
        (content,) = await store.read_blobs([blob])
        return cls.model_validate_json(content)

    def hides(self, action: Action, criteria: Sequence[str]) -> bool:
        """Tells whether a call only looks at the set-up, or calls on a part of it.

        A helper that a criterion asks about stays, since the judge could not rule on it otherwise.
        """
        if action.kind == "read":
            return self.names_a_file(action.subject)
        if action.kind == "ran":
            return self._only_looks(action.subject)
        if not (action.helper and action.call) or _is_asked_about(action, criteria):
            return False
        # The refusal of an unknown helper lists those that exist.
        if action.helper == "mcp":
            return self.compared and action.call.is_error
        return action.call.is_error or action.helper == "skill" or action.subject in self.helpers

    def tool_name(self, action: Action, criteria: Sequence[str]) -> str:
        """What an MCP server did is part of the work, so its calls lose only the server's name."""
        assert action.call
        if action.helper == "mcp" and self.compared and not _is_asked_about(action, criteria):
            return action.subject.partition("__")[2]
        return action.call.tool_name

    def holds_file(self, path: str) -> bool:
        return path in self._paths

    def names_a_file(self, text: str) -> bool:
        return any(map(self._is_path, _PATH.findall(text)))

    def without_paths(self, command: str) -> str:
        return _PATH.sub(lambda found: "…" if self._is_path(found[0]) else found[0], command)

    def output(self, text: str, request: str) -> str:
        """Returns what a tool printed, less the set-up. `request` is what the tool was asked."""
        globs = {glob for glob in _GLOB.findall(request) if fnmatch.filter(self._at_the_top, glob)}
        aimed = bool(globs) or self.names_a_file(request)
        lines = _filled_lines(text)
        if aimed:  # Looking for a file fails on the side that lacks it.
            lines = [line for line in self._parted(lines) if not _FAILED_LOOK.search(line)]
        known = [_bare(line) in self._lines or _bare(line) in self._names for line in lines]
        gone = [
            (aimed or self._is_telling(line)) if is_known else self.names_a_file(line)
            for line, is_known in zip(lines, known, strict=True)
        ]
        # A short line of a set-up goes too where it stands next to one that went.
        for order, step in ((range(1, len(lines)), -1), (range(len(lines) - 2, -1, -1), 1)):
            for index in order:
                gone[index] = gone[index] or (known[index] and gone[index + step])
        shortest = _SHORTEST_LINE if aimed else _SHORTEST_PASSAGE
        kept = (
            self._without_passages(line, shortest)
            for line, is_gone in zip(lines, gone, strict=True)
            if not is_gone
        )
        return "\n".join(line for line in kept if line.strip())

    def _parted(self, lines: Iterable[str]) -> Iterator[str]:
        """Puts a line break after each file that lacks one, since `cat` joins it to the next."""
        previous = ""
        for line in lines:
            rest = line
            for _ in self.unended:
                if not (end := self._end_of_a_file(rest, previous)):
                    break
                yield rest[:end]
                previous, rest = "", rest[end:]
            if rest.strip():
                yield rest
            previous = _bare(rest) or previous

    def _end_of_a_file(self, line: str, previous: str) -> int | None:
        """Returns the position within a line at which a set-up's file ends, if one does."""
        if _bare(line) in self._lines:
            return None
        number = _LINE_NUMBER.match(line)
        for before, last in self.unended:
            for start in (0, number.end()) if number else (0,):
                if before in ("", previous) and line.startswith(last, start):
                    return start + len(last)
        return None

    def _is_telling(self, line: str) -> bool:
        is_heading = _HEADING.match(_LINE_NUMBER.sub("", line))
        return bool(is_heading) or len(_bare(line)) >= _SHORTEST_LINE or self.names_a_file(line)

    def _only_looks(self, command: str) -> bool:
        steps = re.split(r"&&|\|\||[;\n]", _HARMLESS_REDIRECTION.sub("", command).strip())
        return all(
            _VIEWER.match(step) and ">" not in step and self._is_about_the_set_up(step)
            for step in steps
            if step
        )

    def _is_about_the_set_up(self, step: str) -> bool:
        """A `cat` that also prints a file of the project is evidence of the work."""
        program, *words = step.partition("|")[0].split()
        files = [word for word in words if not word.startswith("-")] if program == "cat" else []
        return self.names_a_file(step) and all(map(self.names_a_file, files))

    def _is_path(self, word: str) -> bool:
        """A path counts if it is a set-up's, or ends with one, or leads through one."""
        parts = word.rstrip(".").replace("\\", "/").split("/")[-20:]
        return any(
            parts[start] in self._paths or "/".join(parts[start:]) in self._paths
            for start in range(len(parts))
        )

    def _without_passages(self, line: str, shortest: int) -> str:
        """Removes the set-up's lines from within a line, in time that is linear in its length."""
        kept, position = [], 0
        for word in _WORD_START.finditer(line):
            if (start := word.start()) < position:
                continue
            for length in self._lengths.get(line[start : start + _SHORTEST_LINE], ()):
                if length >= shortest and line[start : start + length] in self._lines:
                    kept.append(line[position:start].rstrip(_MARKUP))
                    position = start + length
                    break
        return "".join([*kept, line[position:]])

    @cached_property
    def _lines(self) -> frozenset[str]:
        return frozenset(self.lines)

    @cached_property
    def _paths(self) -> frozenset[str]:
        return frozenset(self.paths)

    @cached_property
    def _at_the_top(self) -> list[str]:
        """A pattern such as `*.md` reaches these files."""
        return [path for path in self.paths if "/" not in path and not path.startswith(".")]

    @cached_property
    def _names(self) -> frozenset[str]:
        """A listing of a set-up's folders shows these, one to a line."""
        inner = (re.sub(r"^.*?(?<![^/])\.(?=\w)", ".", path) for path in self.paths)
        parts = (part for path in inner if path.startswith(".") for part in path.split("/"))
        return frozenset([*parts, *self.helpers])

    @cached_property
    def _lengths(self) -> dict[str, list[int]]:
        """Maps the start of each long line to the lengths of such lines, the longest first."""
        lengths = defaultdict(set)
        for line in self.lines:
            if len(line) >= _SHORTEST_LINE:
                lengths[line[:_SHORTEST_LINE]].add(len(line))
        return {start: sorted(found, reverse=True) for start, found in lengths.items()}


def _filled_lines(text: str) -> list[str]:
    return [line for line in text.replace("\ufeff", "").splitlines() if line.strip()]


def _ending(text: str) -> tuple[str, str]:
    """Returns the words that precede the last line of a text, and that line as it stands."""
    *earlier, last = _filled_lines(text)
    return next(filter(None, map(_bare, reversed(earlier))), ""), last


def _bare(line: str) -> str:
    """Returns a line without what a viewer, a diff or Markdown puts before it."""
    return _LINE_NUMBER.sub("", line.replace("\ufeff", "")).lstrip(_MARKUP).strip()


def _is_asked_about(action: Action, criteria: Sequence[str]) -> bool:
    name = re.compile(rf"(?i)(?<![\w-]){re.escape(action.subject.partition('__')[0])}(?![\w-])")
    return any(name.search(one) and _ABOUT_A_HELPER.search(one) for one in criteria)
