"""Reports expectations that fit the schema, and still could not be checked."""

import re
import shlex
from collections.abc import Callable, Iterator

from zelda.config.expectations import VERBS
from zelda.config.patterns import glob, pattern
from zelda.config.validation.values import span_of
from zelda.errors import Code
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Finding, KeyPath, dotted

_Fault = tuple[KeyPath, str, str]
_RULES = ("must", "never", "judge")


def faults_in_expectations(document: Document, code: Code) -> Iterator[Finding]:
    node = document.get("expect")
    names = set()
    for number, item in enumerate(node.value if node and isinstance(node.value, list) else ()):
        if not isinstance(item, dict):
            continue
        at: KeyPath = ("expect", number)
        faults = list(_of_expectation(item, at))
        if isinstance(name := item.get("name"), str):
            if name in names:
                faults.append(((*at, "name"), "is used twice", "Give each its own name."))
            names.add(name)
        for path, message, remedy in faults:
            yield Finding(code, f"{dotted(path)} {message}", remedy, span_of(document, path), path)


def faults_in_triggers(document: Document, code: Code) -> Iterator[Finding]:
    if not ((node := document.get("triggers")) and node.entries):
        return
    remedy = "Each of the prompts is graded only on what it triggers. Move this to another suite."
    faults = [
        (key, "cannot stand beside triggers", remedy)
        for key in (
            "prompt",
            "acceptanceCriteria",
            "expect",
            "buildCommand",
            "testCommand",
            "hiddenTests",
        )
        if document.get(key)
    ]
    if not {"should", "shouldNot"} & node.entries.keys():
        faults.append(("triggers", "has no prompts", "List some under should or shouldNot."))
    for key, message, remedy in faults:
        yield Finding(code, f"{key} {message}", remedy, span_of(document, (key,)), (key,))


def _of_expectation(item: dict[str, object], at: KeyPath) -> Iterator[_Fault]:
    rules = [key for key in item if key in _RULES]
    if not rules:
        yield at, "needs must, never or judge", "For example: never: {run: pip install}"
    for key in rules[1:]:
        yield (*at, key), f"cannot stand beside {rules[0]}", "Make it an expectation of its own."
    for key in ("when", "must", "never"):
        if key in item:
            yield from _of_action(item[key], (*at, key))


def _of_action(action: object, at: KeyPath) -> Iterator[_Fault]:
    if not isinstance(action := {} if action is None else action, dict):
        return
    verbs = [key for key in action if key in VERBS]
    if not verbs:
        yield at, "names no action", f"Give it one of {', '.join(VERBS)}."
    for key in verbs[1:]:
        yield (*at, key), f"cannot stand beside {verbs[0]}", "Write one expectation for each."
    if "in" in action and "add" not in action:
        yield (*at, "in"), "goes only with add", "Remove it."
    for key, value in action.items():
        if key in ("after", "before"):
            yield from _of_action(value, (*at, key))
        elif key in _CHECKS and isinstance(value, list):
            for number, text in enumerate(value):
                yield from _of_text(key, text, (*at, key, number))
        elif key in _CHECKS:
            yield from _of_text(key, value, (*at, key))


def _of_text(key: str, text: object, at: KeyPath) -> Iterator[_Fault]:
    check, kind, remedy = _CHECKS[key]
    try:
        if isinstance(text, str) and text:
            check(text)
    except ValueError as error:
        yield at, f"is not {kind}: {error}", remedy


def _one_command(text: str) -> None:
    if not (words := shlex.split(text)):
        raise ValueError("it has no words")
    if joint := next((word for word in words if re.fullmatch(r"&&|\|\|?|;|>>?", word)), None):
        raise ValueError(f"it has {joint}")


_GLOB = (glob, "a glob", "Put a backslash before a character that is meant as it stands.")
_PATTERN = (
    pattern,
    "a regular expression that Zelda can run",
    "Use RE2's syntax, which has no look-around and no back-references. "
    "Put a backslash before a character that is meant as it stands.",
)
_CHECKS: dict[str, tuple[Callable[[str], object], str, str]] = {
    "run": (_one_command, "one command", "Give only its first words. A list takes alternatives."),
    "change": _GLOB,
    "read": _GLOB,
    "in": _GLOB,
    "add": _PATTERN,
    "say": _PATTERN,
}
