"""Knows the programs that run a project's named scripts, and where each finds those names."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Runner:
    noun: str
    files: tuple[str, ...]
    names: Callable[[str], frozenset[str] | None]
    """Reads a file's names, in which `%` stands for any text. None means that it cannot tell."""
    definition: str
    """This pattern matches a line that defines the name in place of `NAME`."""


def _package_scripts(text: str) -> frozenset[str] | None:
    try:
        scripts = json.loads(text).get("scripts", {})
        return frozenset(scripts.keys())
    except (ValueError, RecursionError, AttributeError):
        return None


def _make_targets(text: str) -> frozenset[str] | None:
    # Targets may come from a file that is not in the repository, or from a rule for all others.
    if re.search(r"(?m)^(?:include\s(?![\w./ -]+\.mk\s*$)|\.DEFAULT\s*:)", text):
        return None
    rules = re.findall(r"(?m)^([^\s#=:][^#=:\n]*)::?(?![:=])", text.replace("\\\n", " "))
    names = {name for rule in rules for name in rule.split()}
    if any("$" in name for name in names) or "$(eval" in text:
        # A computed target is usually spelt out in a variable.
        values = re.findall(r"(?m)^\w+\s*[:?+]?=(.*)", text)
        names |= {word for value in values for word in value.split() if "%" not in word}
    patterns = {re.sub(r"\$[({].*[)}]", "%", name) for name in names if "$" in name}
    return frozenset(names | (patterns - {"%"}))


def _recipes(text: str) -> frozenset[str] | None:
    found = re.findall(r"(?m)^(?:alias +|mod\?? +|@)?([\w-]+)(?:[^\n]*:|\s*$| +['\"])", text)
    return frozenset(found)


def _python_scripts(text: str) -> frozenset[str] | None:
    # Every key and every table's last name counts, which covers the tables of all the tools.
    keys = re.findall(r"(?m)^\s*[\"']?([\w:-]+)[\"']?(?:\.\w+)?\s*=", text)
    return frozenset(keys + re.findall(r"(?m)^\[.*\.\"?([\w:-]+)\"?\]", text))


PACKAGE = Runner("script", ("package.json",), _package_scripts, r'^\s*"NAME"\s*:\s*"(?![\^~\d])')
MAKE = Runner(
    "target", ("Makefile", "makefile", "GNUmakefile", "*.mk"), _make_targets, r"^NAME\s*:(?!=)"
)
JUST = Runner("recipe", ("justfile", "Justfile", ".justfile", "*.just"), _recipes, r"^@?NAME\b.*:")
PYTHON = Runner("script", ("pyproject.toml",), _python_scripts, r'^"?NAME"?\s*=\s*"[\w.]+:[\w.]+"')
