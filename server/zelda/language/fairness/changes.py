"""Reads the files that a solution changes, with each line's code apart from its strings."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, String, is_token_subtype

from zelda.workspace.patch import FileChange

WORD = re.compile(r"\w+")
_SOURCE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kt|scala|cs|swift|php|c|h|cc|cpp|hpp|exs?|sh)$"
)
# Anything larger was generated, and would take long to read.
_LARGEST_FILE = 1_000_000


@dataclass
class Line:
    text: str
    changed: bool
    code: str = ""
    """This is the line without comments, and with one `"` in the place of each string."""
    strings: list[str] = field(default_factory=list)
    """A string is cut wherever a value is put into it."""


@dataclass(frozen=True)
class ChangedFile:
    """Holds both versions of a file. It takes a patch whose context is the whole file."""

    change: FileChange

    @property
    def path(self) -> str:
        return self.change.path

    @property
    def is_source(self) -> bool:
        return bool(_SOURCE.search(self.path))

    @cached_property
    def before(self) -> list[Line]:
        return self._version("-")

    @cached_property
    def after(self) -> list[Line]:
        return self._version("+")

    @property
    def added(self) -> list[Line]:
        return [line for line in self.after if line.changed]

    @property
    def removed(self) -> list[Line]:
        return [line for line in self.before if line.changed]

    def _version(self, sign: str) -> list[Line]:
        if len(self.change.text) > _LARGEST_FILE:
            return []
        rows = self.change.text.partition("\n@@")[2].split("\n")[1:]
        lines = [Line(row[1:].rstrip(), row[0] == sign) for row in rows if row[:1] in (" ", sign)]
        if self.is_source:
            _split(lines, self.path)
        else:  # Snapshots and other data are text throughout.
            for line in lines:
                line.strings.append(line.text)
        return lines


@cache  # Each search reads the metadata of every installed package, to find plugins.
def _lexer_for(suffix: str) -> type[Lexer]:
    # Pygments' lexers for JSX lose their way at an apostrophe or a type argument.
    is_script = re.fullmatch(r"[cm]?[jt]sx?|vue|svelte", suffix)
    lexer = find_lexer_class_for_filename("file.ts" if is_script else f"file.{suffix}")
    assert lexer
    return lexer


def _split(lines: list[Line], path: str) -> None:
    lexer = _lexer_for(path.rpartition(".")[2])
    number, in_string = 0, False
    text = "".join(f"{line.text}\n" for line in lines)
    for _, kind, token in lexer().get_tokens_unprocessed(text):
        is_prose = is_token_subtype(kind, Comment) or kind is String.Doc
        is_string = is_token_subtype(kind, String) and kind is not String.Interpol
        for index, part in enumerate(token.split("\n")):
            if index:
                number, in_string = number + 1, False
            if not part or is_prose or kind is String.Affix:
                continue
            line = lines[number]
            if not is_string:
                line.code += part
            elif in_string:
                line.strings[-1] += part
            else:
                line.code += '"'
                line.strings.append(part)
            in_string = is_string


def names_in(lines: Iterable[Line]) -> set[str]:
    return {word for line in lines for word in WORD.findall(line.code)}


def words_in(lines: Iterable[Line]) -> set[str]:
    """Returns the words of the code and of its strings, but not those of comments."""
    return {
        word for line in lines for text in (line.code, *line.strings) for word in WORD.findall(text)
    }
