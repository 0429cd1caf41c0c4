"""Reports values that the schema refuses, and offers the intended value where that is certain."""

import re

import jsonschema_rs

from zelda.config.models import Suite
from zelda.config.nearest import nearest
from zelda.config.schema import Schema, keys_of, type_of
from zelda.config.validation.keys import vocabulary_of
from zelda.config.validation.wording import example, requirement
from zelda.errors import Code
from zelda.yamldoc.blocks import list_block, prose_block
from zelda.yamldoc.document import Document, Node
from zelda.yamldoc.editing import KEY_LINE, QUOTE_IT, QUOTE_TITLE, quoted, quoting_fix
from zelda.yamldoc.finding import Edit, Finding, Fix, KeyPath, Span, dotted, replacement
from zelda.yamldoc.lines import indent_of, line_around, newline_of
from zelda.yamldoc.scalars import plain_value

_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "y", "1", "enabled"), "true"),
    **dict.fromkeys(("false", "no", "off", "n", "0", "disabled"), "false"),
}
_ENGINES = ("docker", "podman", "orbstack", "agentbox")
_ADDRESS = re.compile(
    r"(?:(https?)(?::/?|/{1,2}))?((localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:/\S*)?)"
)
_THOUSANDS = re.compile(r"(?<=\d)_(?=\d{3})")
_LEADING_HASH = re.compile(r"[ \t]+(?=#[^\s#])")
_DASH = re.compile(r" *-[ \t]+")
_TIGHT_KEY = re.compile(r"(?:^|(?<=[\r\n])) *(\w+)(:(?=\S)|[ \t]*=[ \t]*|[ \t]+)")

_Remedy = tuple[str, Fix | None]


def wrong_value(
    document: Document, path: KeyPath, schema: Schema, keyword: str, code: Code
) -> Finding:
    node = document.locate(path)[1]
    blank = node.start == node.end and "enum" not in schema
    message = "needs a value" if blank else requirement(schema, keyword)
    remedy, fix = _remedy(document, path, schema) or (_general_advice(schema, path), None)
    span = span_of(document, path)
    return Finding(code, f"{dotted(path) or 'the file'} {message}", remedy, span, path, fix=fix)


def span_of(document: Document, path: KeyPath) -> Span:
    """Returns the narrowest place to show a fault in a value.

    For a value that is blank or a whole block, that is its key.
    """
    key, node = document.locate(path)
    line = line_around(document.text, node.start)
    if node.start < node.end <= line.end:
        return node.span
    if key:
        return key.span
    if node.start == node.end:
        return Span(max(line.start, node.start - 1), node.start)
    return Span(node.start, line.end)


def _remedy(document: Document, path: KeyPath, schema: Schema) -> _Remedy | None:
    text, (key, node) = document.text, document.locate(path)
    wanted = type_of(schema)
    if text.startswith(("&", "!"), node.start):
        return None
    if key and (mended := _as_block(text, path, schema, key, node)):
        return f"{mended.title}.", mended
    if wanted == "object" and key and (nested := _as_keys(text, key, node, schema)):
        return f"{nested.title}.", nested
    if wanted == "string" and "enum" not in schema and "pattern" not in schema:
        return _as_text(text, key, node)
    if node.value is None or isinstance(node.value, dict | list):
        return None
    if wanted == "array" and key and type_of(schema["items"]) == "string":
        return _as_list(text, key, node)
    if wanted == "object":
        return _as_mapping(text, node, schema)
    word = str(node.value).strip()
    if path[:-1] == ("execution", "env") and "=" in word:
        name = word.partition("=")[0].strip()
        fix = (
            replacement(node.span, name)
            if jsonschema_rs.is_valid(schema, plain_value(name))
            else None
        )
        return "List only the name. Its value comes from the environment or .env.", fix
    if path == ("execution", "backend") and key:
        if "/" in word or "\\" in word:
            remedy = "A path to agentbox goes in agentboxPath."
            if document.get("execution", "agentboxPath"):
                return f"{remedy} Use 'container'.", replacement(node.span, "container")
            return remedy, Fix("Move the path to agentboxPath", (Edit(key.span, "agentboxPath"),))
        if word.casefold() in _ENGINES:
            remedy = "Use 'container'. Zelda finds Docker or Podman by itself."
            return remedy, replacement(node.span, "container")
    meant = _meant(word, schema) if node.style not in ("|", ">") else None
    if meant and jsonschema_rs.is_valid(schema, plain_value(meant)):
        return f"Write {meant}.", replacement(node.span, meant)
    return None


def _as_block(text: str, path: KeyPath, schema: Schema, key: Node, node: Node) -> Fix | None:
    """Mends the lines under a key that takes prose or a list, which YAML read as something else."""
    header, vocabulary = line_around(text, key.start), vocabulary_of(Suite)
    block = None
    if path == ("prompt",):
        block = prose_block(text, header, vocabulary)
    elif type_of(schema) == "array" and type_of(schema["items"]) == "string":
        block = list_block(text, header, vocabulary)
    return block.fix if block and block.key == key.value and node.start >= key.end else None


def _as_keys(text: str, key: Node, node: Node, schema: Schema) -> Fix | None:
    """Mends a section that only names its switches, or only gives the choice of one of its keys."""
    items = node.items or [node]
    entries = [_entry_meant(item.value, schema) for item in items]
    header = line_around(text, key.start)
    if not all(entries) or len(set(entries)) < len(entries) or node.start < key.end:
        return None
    if node.items and not node.style:
        indent = " " * (indent_of(text, header) + 2)
        edits = tuple(
            Edit(Span(line_around(text, item.start).start, item.end), f"{indent}{entry}")
            for item, entry in zip(items, entries, strict=True)
        )
        is_in_place = all(
            _DASH.fullmatch(text, edit.span.start, item.start)
            for edit, item in zip(edits, items, strict=True)
        )
        return Fix(f"Write {', '.join(entries)}", edits) if is_in_place else None
    written = f"{{{', '.join(entries)}}}"
    return (
        None
        if "#" in text[node.start : node.end] or node.style in ("|", ">")
        else replacement(node.span, written)
    )


def _entry_meant(word: object, schema: Schema) -> str:
    if not isinstance(word, str):
        return ""
    keys = keys_of(schema)
    if word.casefold() in _ENGINES and "backend" in keys:
        return "backend: container"
    if choices := [name for name, key in keys.items() if word in key.get("enum", ())]:
        return f"{choices[0]}: {word}" if len(choices) == 1 else ""
    switches = [name for name, key in keys.items() if key.get("type") == "boolean"]
    switch = nearest(word, switches) if word.isidentifier() else None
    return f"{switch}: true" if switch else ""


def _meant(word: str, schema: Schema) -> str | None:
    if "enum" in schema:
        return nearest(word, schema["enum"])
    if type_of(schema) == "boolean":
        return _BOOLEANS.get(word.casefold()) or nearest(word, ("true", "false"))
    if type_of(schema) in ("integer", "number"):
        return _THOUSANDS.sub("", word.removesuffix("%").rstrip())
    if found := _ADDRESS.fullmatch(word):
        is_local = found[3] in ("localhost", "127.0.0.1")
        return f"{found[1] or ('http' if is_local else 'https')}://{found[2]}"
    return None


def _as_text(text: str, key: Node | None, node: Node) -> _Remedy | None:
    if node.start == node.end:
        gap = _LEADING_HASH.match(text, node.end)
        fix = quoting_fix(text, gap.end()) if gap else None
        return (f"YAML reads a leading '#' as a comment. {QUOTE_IT}", fix) if fix else None
    if node.entries and not node.style:
        remedy = "YAML reads ': ' as the end of a key. Put the whole text in quotes."
        fix = quoting_fix(text, node.start)
        return remedy, fix if fix and fix.edits[0].span.end >= node.end else None
    if node.style in ("[", "{"):
        # After a key, brackets probably mean a list, unless they are the shell's `[ -f x ]`.
        is_text = key is None or text.startswith("[ -", node.start)
        remedy = f"YAML reads a leading '{node.style}' as the start of a collection. {QUOTE_IT}"
        return (remedy, quoting_fix(text, node.start)) if is_text else None
    if node.value is None or isinstance(node.value, int | float):
        written = quoted(text[node.start : node.end])
        return f"Write {written}.", Fix(QUOTE_TITLE, (Edit(node.span, written),))
    return None


def _as_list(text: str, key: Node, node: Node) -> _Remedy | None:
    written, line = text[node.start : node.end], line_around(text, key.start)
    if not isinstance(node.value, str) or node.style in ("|", ">") or node.start < key.end:
        return "Write each item on a line of its own, after '- '.", None
    if node.end > line.end:
        return "Start each item with '- '.", None
    edit = Edit(node.span, f"[{written}]")
    if KEY_LINE.match(text, *line) and line.start + indent_of(text, line) == key.start:
        item = f":{newline_of(text)}{' ' * indent_of(text, line)}  - "
        edit = Edit(Span(key.end, node.start), item)
    return "Write it on a line of its own, after '- '.", Fix("Make it a list", (edit,))


def _as_mapping(text: str, node: Node, schema: Schema) -> _Remedy | None:
    if node.style or text[line_around(text, node.start).start : node.start].strip(" -\ufeff"):
        return None
    edits = tuple(
        Edit(Span(node.start + found.start(2), node.start + found.end(2)), ": ")
        for found in _TIGHT_KEY.finditer(text[node.start : node.end])
        if found[1] in keys_of(schema)
    )
    if not edits or len(edits) != len(text[node.start : node.end].splitlines()):
        return None
    return "A key needs a colon and a space before its value.", Fix("Put ': ' after the key", edits)


def _general_advice(schema: Schema, path: KeyPath) -> str:
    if path and "examples" in schema:
        return f"For example: {example(str(path[-1]), schema)}"
    return "Fill it in or remove it." if path else "Write one 'key: value' on each line."
