"""Reads which tests a source file declares, in a form that formatting and comments do not alter."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

_LARGEST_FILE = 2_000_000
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
ANY_TEXT = "\0"
"""This stands for the part of a test's name that is only known when it runs."""


@dataclass(frozen=True)
class DeclaredTest:
    name: str
    marks: tuple[str, ...]
    """These are its decorators, attributes or modifiers, with one entry for each listed case."""
    body: tuple[str, ...]


@dataclass(frozen=True)
class Outline:
    tests: tuple[DeclaredTest, ...] = ()
    rest: tuple[str, ...] = ()
    """These are the statements or lines outside the tests, without imports."""


def outline(path: str, content: bytes | None) -> Outline:
    """Returns a file's tests. A file of another language, or of data, has only lines."""
    content, suffix = content or b"", posixpath.splitext(path)[1]
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    if len(content) <= _LARGEST_FILE:
        if suffix == ".py" and (found := _python(content)):
            return found
        if suffix in _JAVASCRIPT:
            return _with_brackets(text, _JAVASCRIPT_TEST, _JAVASCRIPT_TOKEN)
        if suffix in (".go", ".rs"):
            return _with_brackets(text, _GO_TEST if suffix == ".go" else _RUST_TEST, _TOKEN)
    return Outline(rest=tuple(filter(None, map(str.strip, text.split("\n")))))


def _python(content: bytes) -> Outline | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            found = list(_python_parts(ast.parse(content).body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return Outline(
        tuple(part for part in found if isinstance(part, DeclaredTest)),
        tuple(part for part in found if isinstance(part, str)),
    )


def _python_parts(body: list[ast.stmt]) -> Iterator[DeclaredTest | str]:
    # Of two functions with one name, only the later one exists.
    functions = {n.name: n for n in body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)}
    for node in _statements(body):
        if isinstance(node, ast.ClassDef):
            marks = [mark for one in node.decorator_list for mark in _python_marks(one)]
            parts = list(_python_parts(node.body))
            if any(isinstance(part, DeclaredTest) for part in parts):
                yield from marks
                yield f"class {node.name}({', '.join(map(ast.unparse, node.bases))})"
                yield from parts
            else:
                yield ast.unparse(node)
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield ast.unparse(node)
        elif functions[node.name] is not node:
            continue
        elif node.name.startswith("test"):
            marks = [mark for one in node.decorator_list for mark in _python_marks(one)]
            steps = map(ast.unparse, _statements(node.body))
            yield DeclaredTest(node.name, tuple(marks), tuple(steps))
        else:
            yield ast.unparse(node)


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not (is_docstring or isinstance(node, ast.Import | ast.ImportFrom | ast.Pass)):
            yield node


def _python_marks(decorator: ast.expr) -> list[str]:
    match decorator:
        case ast.Call(ast.Attribute(attr="parametrize"), [_, ast.List(rows) | ast.Tuple(rows)]):
            return [f"case {ast.unparse(row)}" for row in rows]
    return [f"@{ast.unparse(decorator)}"]


_STRING = r'"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\])*`'
_SINGLE = r"'(?:\\.|[^'\\\n])*'"
_COMMENT = r"//(?!go:build)[^\n]*|/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(rf"(?s)(?P<comment>{_COMMENT})|{_STRING}|'\\?.'|[(){{}}]")
_JAVASCRIPT_TOKEN = re.compile(
    rf"(?s)(?P<comment>{_COMMENT})|{_STRING}|{_SINGLE}"
    r"|(?:(?<=[(,=])|(?<=[,=] ))/(?:\\.|[^/\\\n])+/|[(){}]"
)
# Each pattern ends just before the bracket that holds the test.
_JAVASCRIPT_TEST = re.compile(
    r"(?<![\w.$])(?P<marks>[xf]?(?:test|it)(?:\.(?:only|skip|todo|concurrent|fails|failing))*"
    r"(?:\.(?:each|for|skipIf|runIf)\((?:[^()]|\([^()]*\))*\))?)"
    rf"(?=\(\s*(?P<name>{_STRING}|{_SINGLE})?(?P<whole>\s*[,)])?)"
)
_GO_TEST = re.compile(r"(?m)^(?P<marks>)func (?P<name>Test(?!Main\b)\w*)\([^()]*\) *(?=\{)")
_RUST_TEST = re.compile(
    r"(?P<marks>(?:#\[[^\]\n]*\]\s*){0,5}#\[(?:\w+::)?test\b[^\]\n]*\]\s*(?:#\[[^\]\n]*\]\s*)*)"
    r"(?:pub |async )*fn (?P<name>\w+)[^{]*(?=\{)"
)
_IMPORT = re.compile(
    r"(?m)^\s*(?:import \([^)]*\)|import\b[^;'\"]*['\"].*|use [^;]*;"
    r"|(?:const|let|var) [^=;]*= *require\(.*)"
)


def _with_brackets(text: str, heading: re.Pattern[str], token: re.Pattern[str]) -> Outline:
    text = token.sub(lambda found: "" if found["comment"] else found[0], text)
    closes, opened = {}, []
    for found in token.finditer(text):
        if found[0] in ("(", "{"):
            opened.append(found.start())
        elif found[0] in (")", "}") and opened:
            closes[opened.pop()] = found.start()
    tests, rest, position = [], [], 0
    for found in heading.finditer(text):
        if found.start() < position or found.end() not in closes:
            continue
        rest.append(text[position : found.start()])
        position = closes[found.end()] + 1
        name, start = found["name"] or ANY_TEXT, found.end() + 1
        body = text[max(start, found.end("name")) : position - 1].rstrip(", \n")
        if heading is _JAVASCRIPT_TEST:
            name = _javascript_name(found)
            body = re.sub(r"\A[\s,]*(?:async\s*)?(?:function\s*)?\(?[\w\s,]*\)?[\s=>]*\{", "", body)
            body = body.removesuffix("}")
        marks = _lines(re.sub(r"\],\s*\[|\.each\(\[+|\]+,?\s*\]*\)\Z", "\n", found["marks"]))
        tests.append(DeclaredTest(name, marks, _lines(body)))
    return Outline(tuple(tests), _lines(_IMPORT.sub("", "\n".join([*rest, text[position:]]))))


def _javascript_name(found: re.Match[str]) -> str:
    if not found["name"]:
        return ANY_TEXT
    name = re.sub(r"\\(.)", r"\1", found["name"][1:-1])
    name = re.sub(r"\$\{[^}]*\}", ANY_TEXT, name)
    if re.search(r"\.(?:each|for)\(", found["marks"]):
        name = re.sub(r"%[a-z#]|\$[\w.]+", ANY_TEXT, name)
    return name if found["whole"] else name + ANY_TEXT


def _lines(code: str) -> tuple[str, ...]:
    """Splits code into lines without spaces, and with one kind of quotation mark."""
    lines = (re.sub(r"\s+", "", line).rstrip(",") for line in re.split(r"[\n;]", code))
    return tuple(line.replace("'", '"') for line in lines if line)
