"""Counts the elements of a source file from its real tokens, so strings and comments hold none."""

import ast
import io
import posixpath
import tokenize
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

WEIGHTS = {"constants": 1, "calls": 2, "conditions": 4, "loops": 5, "assignments": 6}


@dataclass(frozen=True)
class Elements:
    counts: Counter[str]
    lines: int
    """Only lines with code on them count."""

    @property
    def weight(self) -> int:
        return sum(WEIGHTS[kind] * count for kind, count in self.counts.items())

    @property
    def density(self) -> float:
        return self.weight / self.lines


def elements_of(path: str, content: bytes) -> Elements | None:
    """Returns None for another language, a file without code, or Python that does not parse."""
    suffix = posixpath.splitext(path)[1]
    found = None
    if suffix == ".py":
        found = _python(content)
    elif suffix in (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"):
        found = _javascript(content.decode("utf-8-sig", errors="replace"), suffix)
    return found if found and found.lines else None


_PYTHON_KINDS: dict[str, tuple[type[ast.AST], ...]] = {
    "constants": (ast.Constant,),
    "calls": (ast.Call,),
    "conditions": (ast.If, ast.IfExp, ast.match_case, ast.ExceptHandler),
    "loops": (ast.For, ast.AsyncFor, ast.While, ast.comprehension),
    "assignments": (ast.Assign, ast.AugAssign, ast.NamedExpr),
}
_NOT_CODE = (tokenize.COMMENT, tokenize.ENCODING)


def _python(content: bytes) -> Elements | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(content)))
        tokens = list(tokenize.tokenize(io.BytesIO(content).readline))
    except (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError):
        return None
    docstrings = {
        node.value
        for node in nodes
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    }
    counts: Counter[str] = Counter()
    for node in nodes:
        if node not in docstrings:
            counts.update(kind for kind, types in _PYTHON_KINDS.items() if isinstance(node, types))
        counts["conditions"] += len(node.ifs) if isinstance(node, ast.comprehension) else 0
        counts["assignments"] += isinstance(node, ast.AnnAssign) and node.value is not None
    lines = {t.start[0] for t in tokens if t.type not in _NOT_CODE and t.string.strip()}
    return Elements(counts, len(lines - {docstring.lineno for docstring in docstrings}))


_JAVASCRIPT_WORDS = {
    **dict.fromkeys(["true", "false", "null", "undefined"], "constants"),
    **dict.fromkeys(["if", "case", "catch"], "conditions"),
    **dict.fromkeys(["for", "while"], "loops"),
}
_ASSIGNING = {"++", "--"} | {
    f"{sign}="
    for sign in ("", "+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", "&&", "||", "??")
}
_Token = tuple[str, str, int]


def _javascript(text: str, suffix: str) -> Elements:
    tokens = list(_javascript_tokens(text, suffix))
    words = ["", *(word for _, word, _ in tokens), "", ""]
    counts: Counter[str] = Counter()
    opened: list[bool] = []
    for index, (kind, word, _) in enumerate(tokens):
        before, after = words[index], words[index + 2]
        if kind.startswith("Literal"):
            counts["constants"] += 1
        elif kind.startswith("Keyword") and word in _JAVASCRIPT_WORDS and before != ".":
            counts[_JAVASCRIPT_WORDS[word]] += 1
        elif word in _ASSIGNING:
            counts["assignments"] += 1
        elif word == "?" and after not in (".", ":", ")", ","):  # `a?.b` and `a?: T` are none.
            counts["conditions"] += 1
        elif word == "(":
            named = index > 0 and (
                tokens[index - 1][0].startswith("Name") or words[index - 1] == "."
            )
            opened.append(
                (named or before in (")", "]", "super")) and words[index - 1] != "function"
            )
        elif word == ")" and opened:  # With a body after it, it was a method's definition.
            counts["calls"] += opened.pop() and after != "{"
    return Elements(counts, len({line for _, _, line in tokens}))


def _javascript_tokens(text: str, suffix: str) -> Iterator[_Token]:
    """Leaves out spaces and comments, and gives each string as one token."""
    from pygments.lexers.javascript import JavascriptLexer, TypeScriptLexer

    lexer = TypeScriptLexer() if "ts" in suffix else JavascriptLexer()
    line, in_string = 0, False
    for _, type, word in lexer.get_tokens_unprocessed(f"{text}\n"):
        kind = ".".join(type)
        is_string = kind.startswith("Literal.String")
        if word.strip() and not kind.startswith("Comment") and not (in_string and is_string):
            yield kind, '""' if is_string else word, line
        in_string = is_string if word else in_string
        line += word.count("\n")
