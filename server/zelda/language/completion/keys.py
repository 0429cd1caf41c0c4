"""Completes the keys that are not set yet, with the start of their value, or a whole suite."""

import re
from collections.abc import Iterator

from zelda.config.reference import describe
from zelda.config.schema import Schema, keys_of, type_of
from zelda.language.completion.cursor import AtKey
from zelda.language.completion.suggestion import Suggestion, SuggestionKind
from zelda.yamldoc.finding import Edit

_TAB_STOP = re.compile(r"\$0|\$\{\d:([^}]*)\}")
_SUITE = """\
prompt: |
  ${1:Describe the task as you would to the agent.}
acceptanceCriteria:
  - ${2:Something that must be true of the work}
metrics:
  requirementFulfillment: true
$0"""


def absent_keys(cursor: AtKey, mapping: Schema, newline: str) -> Iterator[Suggestion]:
    for name, schema in keys_of(mapping).items():
        if name not in cursor.siblings:
            rest = "" if cursor.has_colon or cursor.quote else _opening(schema, cursor.in_flow)
            detail = "required" if name in mapping.get("required", ()) else ""
            yield _offer(cursor, newline, name, "key", name + rest, detail, describe(name, schema))


def whole_suite(cursor: AtKey, newline: str) -> Iterator[Suggestion]:
    if not (cursor.path or cursor.siblings or cursor.in_flow or cursor.has_colon or cursor.quote):
        preview = f"```yaml\n{_plain(_SUITE)}```"
        detail = "a prompt and its criteria"
        yield _offer(cursor, newline, "suite", "template", _SUITE, detail, preview)


def _opening(schema: Schema, in_flow: bool) -> str:
    """Returns what follows a key, up to where its value is typed."""
    if type_of(schema) == "object":
        return ": {$0}" if in_flow else ":\n  $0"
    if type_of(schema) != "array":
        return ": "
    if in_flow:
        return ": [$0]"
    first_key = "".join(f"{name}: " for name in schema["items"].get("required", ())[:1])
    return f":\n  - {first_key}$0"


def _offer(
    cursor: AtKey,
    newline: str,
    label: str,
    kind: SuggestionKind,
    snippet: str,
    detail: str,
    documentation: str,
) -> Suggestion:
    plain = _plain(snippet)
    edit = Edit(cursor.span, plain.replace("\n", newline + " " * cursor.column))
    return Suggestion(
        label, kind, edit, detail, documentation, None if plain == snippet else snippet
    )


def _plain(snippet: str) -> str:
    return _TAB_STOP.sub(r"\1", snippet)
