"""Parses a shell line into the commands that it runs, in order."""

import codecs
import posixpath
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from zelda.grading.expectations.programs import (
    ANY_WORD,
    ANY_WORDS,
    SHELLS,
    Words,
    is_known,
    program_of,
    script_of,
    wrapped_by,
)

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_LONGEST = 200_000
_DEEPEST = 8
_ESCAPED = re.compile(r"\\\n|\\(.)", re.DOTALL)
_ESCAPED_IN_QUOTES = re.compile(r'\\\n|\\([$`"\\])')
_BACKTICKS = re.compile(r"(?<!\\)`([^`]*)`")
_BRACES = re.compile(r"\{[^{}]*(,|\.\.)[^{}]*\}")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_BRANCHES = ("if_statement", "case_statement", "while_statement")
# The grammar reads a line that starts with a backslash as more of the line before it.
_LEADING_BACKSLASH = re.compile(r"(?<=\n)\\(?=\w)")


@dataclass(frozen=True, slots=True)
class Command:
    words: Words
    """Quotes are removed. ANY_WORD and ANY_WORDS stand for what only the shell knew."""
    place: int
    """This counts through the line. A command shares it with what wraps it, such as `sudo`."""
    folder: str
    """This is where it ran, from where the line began."""
    sure: bool = True
    """It is false in a line that could not be parsed in full."""
    outputs: Words = ()
    inputs: Words = ()
    """These are the files that its redirections write and read."""
    text: str | None = None
    """This is its here-document or here-string."""


@dataclass(frozen=True, slots=True)
class Line:
    commands: tuple[Command, ...]
    folder: str
    """This is where the shell stands afterwards."""


@lru_cache(maxsize=2048)
def parse(line: str) -> Line:
    reader = _Reader()
    try:
        reader.script(line)
    except RecursionError:
        reader.add((ANY_WORDS,))
    return Line(tuple(reader.commands), reader.folder)


@cache
def _parser() -> "Parser":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


class _Reader:
    """Walks a line as the shell would, and keeps its variables, functions and folder."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.folder = ""
        self._variables: dict[str, str] = {}
        self._functions: dict[str, Node] = {}
        self._redirects: dict[int, list[Node]] = {}
        self._piped: str | None = None
        self._depth = self._place = 0
        self._sure = True
        self._in_branch = False

    def script(self, text: str) -> None:
        if len(text) > _LONGEST or self._depth >= _DEEPEST or self._place > _LONGEST // 100:
            self.add((ANY_WORDS,))
            return
        source = _LEADING_BACKSLASH.sub("", text.replace("\r\n", "\n")).encode(errors="replace")
        root, was_sure = _parser().parse(source + b"\n").root_node, self._sure
        self._depth += 1
        self._sure = was_sure and not root.has_error
        self._walk(root)
        if root.has_error:
            # Any word of the text may have begun a command that the parser lost.
            for piece in re.split(r"[;&|\n()`]+", re.sub(r"[\"']", "", text)):
                if words := tuple(piece.split()):
                    self.add(words)
        self._depth -= 1
        self._sure = was_sure

    def add(
        self, words: Words, outputs: Words = (), inputs: Words = (), text: str | None = None
    ) -> None:
        self._place += 1
        place, pending = self._place, [words]
        for current in pending:
            self.commands.append(
                Command(current, place, self.folder, self._sure, outputs, inputs, text)
            )
            outputs = inputs = ()
            if not current or len(pending) > _DEEPEST * 4:
                continue
            pending += wrapped_by(current)
            if self._sure or is_known("".join(current)):
                self._enter(current, text)

    def _enter(self, words: Words, text: str | None) -> None:
        """Follows a command that runs shell code, or that changes the shell's state."""
        name = program_of(words[0])
        if name in ("cd", "pushd", "popd"):
            target = next((word for word in words[1:] if not word.startswith("-")), ANY_WORD)
            self.folder = posixpath.join(self.folder, target)
        elif body := self._functions.pop(words[0], None):
            self._walk(body)  # It is followed once, since a function may call itself.
        elif (code := script_of(words, self._piped if text is None else text)) is not None:
            state = self.folder, dict(self._variables)
            self.script(code.replace(ANY_WORD, "${_}").replace(ANY_WORDS, "${_}"))
            if name in SHELLS:
                self.folder, self._variables = state

    def _walk(self, node: "Node") -> None:
        kind = node.type
        if kind == "command":
            self._command(node)
        elif kind == "redirected_statement":
            self._redirected(node)
        elif kind == "variable_assignment":
            self._assign(node)
        elif kind == "function_definition":
            name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            if name and body:
                self._functions[_text(name)] = body
        elif kind in ("subshell", "command_substitution", "process_substitution"):
            state = self.folder, dict(self._variables)
            self._children(node)
            self.folder, self._variables = state
        elif kind == "pipeline":
            for child in node.named_children:
                self._walk(child)
                self._piped = self._printed()
            self._piped = None
        elif kind == "for_statement" or kind in _BRANCHES:
            if variable := node.child_by_field_name("variable"):
                self._variables.pop(_text(variable), None)
            was_in_branch, self._in_branch = self._in_branch, True
            self._children(node)
            self._in_branch = was_in_branch
        elif kind == "file_redirect":  # It stands alone, as in `$(< file)`.
            self._with_redirects((), [node])
        else:
            self._children(node)
            if kind in ("declaration_command", "unset_command"):
                self.add(tuple(_text(node).split()))

    def _children(self, node: "Node") -> None:
        for child in node.named_children:
            self._walk(child)

    def _printed(self) -> str | None:
        """Returns what the last command printed, where its words say so."""
        last = self.commands[-1] if self.commands else None
        if last and last.words[:1] == ("echo",):
            return " ".join(last.words[1:])
        return last.text if last and last.words == ("cat",) else None

    def _assign(self, node: "Node") -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        word = self._word(value) if value else ""
        if name:
            unclear = self._in_branch or node.children[1].type == "+="
            self._variables[_text(name)] = ANY_WORDS if unclear else word

    def _redirected(self, node: "Node") -> None:
        body = last = node.child_by_field_name("body")
        redirects = [child for child in node.named_children if child.type.endswith("_redirect")]
        # The grammar hangs a redirection on a whole list, though it belongs to the last command.
        while last and last.type in ("list", "pipeline", "negated_command"):
            last = last.named_children[-1]
        if body and last and last.type == "command":
            self._redirects[last.id] = redirects
            self._walk(body)
            return
        if body:
            self._walk(body)
        self._with_redirects((), redirects)

    def _command(self, node: "Node") -> None:
        words: list[str] = []
        redirects = []
        for child in node.named_children:
            if child.type == "variable_assignment":
                self._children(child)
            elif child.type.endswith("_redirect"):
                redirects.append(child)
            elif child.type == "subshell":  # As in `time (make)`.
                self._walk(child)
            else:
                words += self._words(child.children[0] if child.type == "command_name" else child)
        self._with_redirects(tuple(words), redirects + self._redirects.pop(node.id, []))

    def _with_redirects(self, words: Words, redirects: list["Node"]) -> None:
        outputs, inputs, text, rest = [], [], None, []
        for redirect in redirects:
            if redirect.type == "herestring_redirect":
                text = self._word(redirect.named_children[-1])
            elif redirect.type == "heredoc_redirect":
                text = self._here_document(redirect)
                for child in redirect.named_children:
                    if child.type.endswith("_redirect"):
                        redirects.append(child)
                    elif child.type in ("word", "string", "raw_string"):
                        words += self._words(child)
                    elif not child.type.startswith("heredoc_"):
                        rest.append(child)
            elif targets := redirect.children_by_field_name("destination"):
                sign = next(child.type for child in redirect.children if not child.is_named)
                if sign == "<":
                    inputs.append(self._word(targets[0]))
                elif ">" in sign and targets[0].type != "number":
                    outputs.append(self._word(targets[0]))
                for more in targets[1:]:
                    words += self._words(more)
        self.add(words, tuple(outputs), tuple(inputs), text)
        for node in rest:  # The grammar puts what follows `<<EOF` on its line inside it.
            self._piped = self._printed()
            self._walk(node)
            self._piped = None

    def _here_document(self, node: "Node") -> str:
        parts = {child.type: child for child in node.named_children}
        if not (body := parts.get("heredoc_body")):
            return ""
        if _text(parts["heredoc_start"]).isidentifier():  # Without quotes, it is expanded.
            self._children(body)
            for code in _BACKTICKS.findall(_text(body)):
                self.script(code)
        return _text(body)

    def _words(self, node: "Node") -> Words:
        word = self._word(node)
        return tuple(word.split()) if node.type.endswith("expansion") else (word,)

    def _word(self, node: "Node", unknown: str = ANY_WORDS) -> str:
        kind, text = node.type, _text(node)
        if kind == "word":
            return _ESCAPED.sub(r"\1", text) if "\\" in text else text
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return _without_escapes(text[2:-1])
        if kind == "string":
            return self._quoted(node)
        if kind == "concatenation":
            word = "".join(self._word(child) for child in node.children)
            return word if "'" in text or '"' in text else _BRACES.sub(ANY_WORDS, word)
        if named := _VARIABLE.fullmatch(text.strip()):
            return self._variables.get(named[1] or named[2], unknown).replace(ANY_WORDS, unknown)
        if not node.child_count:
            return text
        self._walk(node)
        return ANY_WORDS if "@" in text else unknown

    def _quoted(self, node: "Node") -> str:
        source, start, at, parts = node.text or b"", node.start_byte, 1, []
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar counts the blanks before an expansion as a part of it.
                blanks = len(child.text or b"") - len((child.text or b"").lstrip())
                parts.append(_in_quotes(source[at : child.start_byte - start + blanks]))
                parts.append(self._word(child, ANY_WORD))
                at = child.end_byte - start
        return "".join([*parts, _in_quotes(source[at:-1])])


def _in_quotes(text: bytes) -> str:
    return _ESCAPED_IN_QUOTES.sub(r"\1", text.decode(errors="replace"))


def _without_escapes(text: str) -> str:
    try:
        return codecs.escape_decode(text.encode())[0].decode(errors="replace")
    except ValueError:
        return ANY_WORD
