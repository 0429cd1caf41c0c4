"""Reads and edits a project's Codex configuration: a file in each folder down to the project."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from zelda.errors import Code
from zelda.setup.files import SetUp
from zelda.setup.json_edits import Key
from zelda.setup.layout import Edits
from zelda.yamldoc.finding import Finding, Span
from zelda.yamldoc.lines import line_around

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

CONFIG_FILE = ".codex/config.toml"
HOOKS_FILE = ".codex/hooks.json"
_ONLY_THE_USERS = ("model_provider", "model_providers", "openai_base_url")
# These choose who answers, and with how much effort. Both sides of a comparison have the same.
_CONDITIONS = re.compile(
    r"model|review_model|service_tier|model_(reasoning_\w+|verbosity|context_window)"
)


def parse(text: str) -> dict[str, Any]:
    """Raises ValueError, with the cause, for what is no TOML."""
    import tomllib  # A late import keeps start-up quick.

    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def layers(setup: SetUp) -> list[tuple[str, dict[str, Any]]]:
    """Lists each file with its values, the nearest last. A broken one raises, as in Codex."""
    return list(_read_each(setup, CONFIG_FILE, _checked_config))


def hook_files(setup: SetUp) -> Iterator[tuple[str, Any]]:
    return _read_each(setup, HOOKS_FILE, json.loads)


def merged_config(setup: SetUp) -> dict[str, Any]:
    return merge(layers(setup))


def merge(files: Iterable[tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for _, values in files:
        merged = _merged(merged, values)
    return merged


def servers_in(values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    listed = values.get("mcp_servers", {})
    if not isinstance(listed, dict) or not all(isinstance(one, dict) for one in listed.values()):
        raise ValueError("mcp_servers must have a table for each name")
    return listed


def conditions_in(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if _CONDITIONS.fullmatch(key)}


def with_conditions_of(working: SetUp, other: SetUp) -> Edits:
    """Gives each of the other set-up's files the conditions of the working tree's."""
    edits: Edits = {}
    for folder in working.scope.chain:
        name = posixpath.join(folder, CONFIG_FILE)
        ours, theirs = (_text_at(setup, name) for setup in (working, other))
        wanted, present = conditions_in(parse(ours)), conditions_in(parse(theirs))
        if wanted != present:
            document = _document(theirs)
            for key in present:
                del document[key]
            document.update(wanted)
            content: bytes | None = document.as_string().encode()
            if document.unwrap() == parse(ours):  # Then it gets the very bytes.
                content = working.files.get(working.behind_links(name))
            edits[other.behind_links(name)] = content
    return edits


def without_keys(content: bytes, keys: Iterable[Key]) -> bytes:
    document = _document(content.decode("utf-8-sig", errors="surrogateescape"))
    for table, name in keys:
        servers: Any = document[str(table)]
        del servers[name]
    return document.as_string().encode(errors="surrogateescape")


def config_findings(path: str, text: str) -> Iterator[Finding]:
    """Finds what keeps Codex from reading a project's configuration, or a key of it."""
    if not f"/{path}".endswith(f"/{CONFIG_FILE}"):
        return
    try:
        values = _checked_config(text.removeprefix("\ufeff"))
    except ValueError as cause:
        line = int(found[1]) if (found := re.search(r"at line (\d+)", str(cause))) else 1
        span = line_around(text, sum(len(one) + 1 for one in text.split("\n")[: line - 1]))
        said = f"Codex cannot read this file: {cause}"
        yield Finding(Code.SETTINGS_DROPPED, said, "Correct it.", span, (), "warning")
        return
    for key in (key for key in _ONLY_THE_USERS if key in values):
        at = max(text.find(key), 0)
        said = f"Codex ignores {key} in a project's configuration"
        remedy = "Move it to each person's own file. For Zelda, set OPENAI_BASE_URL."
        yield Finding(Code.SETTINGS_DROPPED, said, remedy, Span(at, at + len(key)), (), "warning")


def _text_at(setup: SetUp, name: str) -> str:
    return setup.text(file) if (file := setup.find(name)) else ""


def _document(text: str) -> "TOMLDocument":
    """Parses for an edit, which keeps the comments and the layout of all else."""
    try:
        import tomlkit
    except ImportError:
        from zelda.agents.codex.program import not_installed

        raise not_installed() from None
    return tomlkit.parse(text)


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    both = {
        key: _merged(under[key], value)
        for key, value in over.items()
        if isinstance(value, dict) and isinstance(under.get(key), dict)
    }
    return {**under, **over, **both}


def _read_each(setup: SetUp, name: str, read: Callable[[str], Any]) -> Iterator[tuple[str, Any]]:
    for folder in setup.scope.chain:
        if file := setup.find(posixpath.join(folder, name)):
            yield file, setup.parsed(file, read)


def _checked_config(text: str) -> dict[str, Any]:
    """Raises ValueError for all that keeps Codex from reading the file."""
    values = parse(text)
    servers_in(values)
    return values
