"""Tells whether the script that a hook or a server names can start. It starts nothing itself.

A program that is looked up on PATH is left alone, because every machine has its own.
"""

import os
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from zelda.agents.claude_code.validation.shapes import span_of
from zelda.config.discovery import is_executable, is_file, is_folder
from zelda.errors import Code
from zelda.yamldoc.finding import Finding, KeyPath
from zelda.yamldoc.jsonc import JsonNode

_PROJECT = re.compile(
    r"\$CLAUDE_PROJECT_DIR\b|\$\{CLAUDE_PROJECT_DIR(?::?-[^}]*)?\}"
    r"|\$\(git rev-parse --show-toplevel\)"
)
# This stands for the project's folder. It holds nothing that a shell would split or expand.
_HERE = "/@project"
_INTERPRETER = re.compile(r"(?:ba|z)?sh|python[\d.]*|node|bun|deno|tsx|ruby|perl|php|uv|npx|source")
_SCRIPT = re.compile(r"[^-].*\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php)")
_PERSONAL = re.compile(r"/(?:Users|home)/")
# After one of these, a missing file may be just what the command expects.
_CONDITIONS = ("if", "test", "[", "[[", "command", "which", "type", "for", "while", "case", "||")


@dataclass(frozen=True)
class Programs:
    root: Path
    home: str
    """The folder in which the agent starts, relative to the repository's `root`."""
    is_ignored: Callable[[str], bool]
    """A file that git ignores may be missing only because it has not been built yet."""

    def findings(
        self, entry: JsonNode, path: KeyPath, code: Code, what: str, through_shell: bool = True
    ) -> Iterator[Finding]:
        command = entry.children["command"]
        line = _PROJECT.sub(_HERE, command.value)
        if through_shell and "args" not in entry.value:
            commands = _simple_commands(line)
        else:
            commands = [[line, *(_PROJECT.sub(_HERE, a) for a in entry.value.get("args", []))]]
        folder = self.home
        for words in commands:
            if words[0] == "cd":
                moved = self._place(words[-1], folder)
                if moved is None or len(words) != 2:
                    return
                folder = moved
            elif problem := self._problem(words, folder):
                message, remedy = f"{what} cannot start: {problem[0]}", problem[1]
                yield Finding(
                    code, message, remedy, span_of(command), (*path, "command"), "warning"
                )
                return

    def _problem(self, words: list[str], folder: str) -> tuple[str, str] | None:
        script = _script_of(words)
        for word in filter(None, [words[0] if "/" in words[0] else None, script]):
            place = self._place(word, folder)
            if place is None:
                continue
            file = self.root / place
            if not is_file(file):
                if posixpath.isabs(place):
                    remedy = "Name it from $CLAUDE_PROJECT_DIR, so that it works for everyone."
                    return f"{place} is not on this machine", remedy
                if is_folder(file) or not self.is_ignored(place):
                    return f"there is no file {place}", "Correct the path, or restore the file."
            elif word != script and os.name != "nt":
                if not is_executable(file):
                    return f"{place} is not executable", f"Run `chmod +x {shlex.quote(place)}`."
                if _has_windows_first_line(file):
                    return f"the #! line of {place} ends in CRLF", "Save it with LF line endings."
        return None

    def _place(self, word: str, folder: str) -> str | None:
        """Returns where a word leads, or None if that depends on the machine or the moment."""
        if re.search(r"[$`*?{~%\\:]", word):
            return None
        if word.startswith(_HERE):
            word, folder = "." + word.removeprefix(_HERE), self.home
        elif word.startswith("/"):
            return word if _PERSONAL.match(word) else None
        place = posixpath.normpath(posixpath.join(folder, word))
        return None if place.startswith("..") else place


def _simple_commands(line: str) -> list[list[str]]:
    """Splits a shell line into the commands that are sure to be tried."""
    lexer = shlex.shlex(line.replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word in ("&&", ";", "|"):
                commands.append([])
            elif word in ("||", "(", "<<") or (word in _CONDITIONS and not commands[-1]):
                break
            elif commands[-1] or not re.match(r"\w+=|exec$|env$", word):
                commands[-1].append(word)
    except ValueError:
        return []
    return [words for words in commands if words]


def _script_of(words: list[str]) -> str | None:
    """Returns the file that an interpreter is given. An option could change what that means."""
    if not _INTERPRETER.fullmatch(posixpath.basename(words[0])):
        return None
    passed_over = ("run", "--script", "--quiet", "-u", "-y")
    rest = (w for w in words[1:] if w not in passed_over and not _INTERPRETER.fullmatch(w))
    first = next(rest, "")
    return first if _SCRIPT.fullmatch(first) and not first.startswith("@") else None


def _has_windows_first_line(file: Path) -> bool:
    try:
        with file.open("rb") as opened:
            line = opened.readline(200)
    except OSError:
        return False
    return line.startswith(b"#!") and line.endswith(b"\r\n")
