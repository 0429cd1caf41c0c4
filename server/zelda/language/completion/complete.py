"""Suggests keys and values from the schema, and names and paths from the project."""

from collections.abc import Callable, Iterator

from zelda.config.kinds import SUITE
from zelda.config.reference import meanings_of
from zelda.config.schema import Completes, Schema, completes, schema_at, schema_of, type_of
from zelda.language.completion.cursor import AtKey, AtValue, cursor_at
from zelda.language.completion.keys import absent_keys, whole_suite
from zelda.language.completion.names import evaluation_ids, model_names
from zelda.language.completion.paths import agentbox_paths, any_paths, folders
from zelda.language.completion.refs import git_refs
from zelda.language.completion.scripts import project_commands
from zelda.language.completion.suggestion import Suggestion, text_value
from zelda.language.expectations.completion import helper_names, instruction_lines
from zelda.language.findings.unknown_servers import server_names
from zelda.language.sources import Source
from zelda.yamldoc.finding import Edit
from zelda.yamldoc.lines import line_around

_FROM_THE_PROJECT: dict[Completes, Callable[[AtValue, Source], Iterator[Suggestion]]] = {
    "path": any_paths,
    "folder": folders,
    "agentbox": agentbox_paths,
    "command": project_commands,
    "model": model_names,
    "ref": git_refs,
    "evaluation": evaluation_ids,
    "server": server_names,
    "helper": helper_names,
    "instruction": instruction_lines,
}


def complete(source: Source, text: str, offset: int) -> list[Suggestion]:
    """Returns what may be typed at `offset`.

    Keys and listed values are not narrowed by what is typed so far, because editors match more
    loosely.
    """
    root = schema_of(source.kind.model)
    cursor = cursor_at(text, offset, root)
    if cursor is None or not (schema := schema_at(root, cursor.path)):
        return []
    if isinstance(cursor, AtKey):
        newline = "\r\n" if text.startswith("\r\n", line_around(text, 0).end) else "\n"
        template = whole_suite(cursor, newline) if source.kind is SUITE else ()
        return [*template, *absent_keys(cursor, schema, newline)]
    if kind := completes(schema):
        listed = () if "/" in cursor.typed else _listed_values(cursor, schema)
        return [*listed, *_FROM_THE_PROJECT[kind](cursor, source)]
    return list(_listed_values(cursor, schema))


def _listed_values(cursor: AtValue, schema: Schema) -> Iterator[Suggestion]:
    for value, meaning in meanings_of(schema).items():
        yield text_value(cursor, value, "value", meaning)
    if type_of(schema) == "boolean" and not cursor.quote:
        for word, meaning, truth in (("true", "On", True), ("false", "Off", False)):
            detail = meaning + (", the default" if schema.get("default") is truth else "")
            edit = Edit(cursor.span, word + cursor.closing)
            yield Suggestion(word, "value", edit, detail, schema.get("description", ""))
