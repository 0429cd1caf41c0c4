"""Reads front matter as Claude Code does, which forgives some of what YAML refuses."""

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import yaml

# The first three dashes end it, even in the middle of a line.
_BLOCK = re.compile(r"---\s*\n(.*?)---\s*", re.DOTALL)
_ENTRY = re.compile(r"(?m)^([a-zA-Z_-]+):[ \t]+(\S.*)$")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
# With Windows line endings, Claude Code tries tabs alone first, and gives up on these values.
_UNSAFE = re.compile(r"(?m)^[a-zA-Z_-]+:[ \t]+(?:\[.*[^\]\n]$|[^'\"\n].* #)")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?")
_MOST_COLLECTIONS = 2000  # The parser recurses, so that deeper nesting could end the process.


@dataclass(frozen=True)
class FrontMatter:
    values: Mapping[str, Any] = field(default_factory=dict)
    inner: range = range(0)
    """This spans the text between the dashes."""
    end: int = 0
    """The body starts here. It is 0 where there is no front matter."""
    error: str | None = None
    """This says why Claude Code ignores all of it."""

    def text(self, key: str) -> str:
        value = self.values.get(key)
        return value.strip() if isinstance(value, str) else ""

    def flag(self, key: str) -> bool | None:
        word = str(self.values.get(key)).strip().lower()
        if word in ("true", "yes", "on", "1"):
            return True
        return False if word in ("false", "no", "off", "0") else None

    def items(self, key: str) -> list[str]:
        """Reads a list, or text with commas. A comma between braces divides nothing."""
        value = self.values.get(key)
        texts = [one for one in (value if isinstance(value, list) else [value]) if one]
        parts = (
            part.strip()
            for text in texts
            if isinstance(text, str)
            for part in re.findall(r"(?:\{[^{}]*\}|[^,])+", text)
        )
        return [part for part in parts if part]


@functools.lru_cache(maxsize=1024)
def front_matter(text: str) -> FrontMatter:
    if not (block := _BLOCK.match(text)):
        return FrontMatter()
    source, inner = block[1].replace("\r\n", "\n"), range(*block.span(1))
    quoted = _ENTRY.sub(_quoted, source)
    repairs = [_spaced(quoted)]
    if "\r\n" in block[1]:
        repairs = [_spaced(source)] if _UNSAFE.search(source) else [_spaced(source), *repairs]
    for attempt in [source, *repairs]:
        try:
            return FrontMatter(_mapping(attempt), inner, block.end())
        except ValueError as error:
            cause = str(error)
    return FrontMatter({}, inner, block.end(), cause)


def _spaced(source: str) -> str:
    return re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), source)


def _quoted(entry: re.Match[str]) -> str:
    """Puts a value in quotes if it has a character that means something in YAML."""
    key, value = entry[1], entry[2]
    if (value[0] in "'\"" and value.endswith(value[0])) or not _SPECIAL.search(value):
        return entry[0]
    if value.startswith("[") and value.endswith("]"):
        try:
            _mapping(entry[0])
        except ValueError:
            pass
        else:
            return entry[0]
    return f"{key}: {json.dumps(value, ensure_ascii=False)}"


def _mapping(source: str) -> dict[str, Any]:
    if sum(map(source.count, ("[", "{", "- ", "? "))) > _MOST_COLLECTIONS:
        raise ValueError("it is nested too deeply")
    try:
        root = yaml.compose(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "simple key" in str(error.context) else error.problem_mark
        where = f"line {mark.line + 2}" if mark else "it"
        raise ValueError(f"{where} is not valid YAML") from None
    except yaml.YAMLError:
        raise ValueError("it holds a control character") from None
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise ValueError("it is text, where keys and values should be")
    return {str(key.value): _value(value) for key, value in root.value}


def _value(node: yaml.Node) -> Any:
    """Converts only scalars and lists of them, which is all that decides what loads."""
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value if isinstance(item, yaml.ScalarNode)]
    if not isinstance(node, yaml.ScalarNode):
        return {}
    if node.style:
        return node.value
    if node.value in ("", "~", "null", "Null", "NULL"):
        return None
    if node.value in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return node.value.lower() == "true"
    if _NUMBER.fullmatch(node.value):
        return Decimal(node.value)
    return node.value
