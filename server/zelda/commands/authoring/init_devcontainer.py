"""Adds Zelda to a project's devcontainer, and changes nothing else in the file."""

import importlib.metadata
import json
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from zelda.config.discovery import repository_root
from zelda.errors import Code, ZeldaError
from zelda.sandbox.devcontainer.definition import find_definition
from zelda.yamldoc.jsonc import JsonNode, read_jsonc

EXTENSION = "zelda-eval.zelda"
_DISTRIBUTION = "zelda-eval"
_STEP = "zelda"
_EXTENSIONS = ("customizations", "vscode", "extensions")


def add_to_devcontainer(folder: Path, origin: Mapping[str, Any] | None = None) -> Path:
    """Adds the install step and the extension, and returns the file that has them.

    `origin` is the content of a direct_url.json, by default that of the running Zelda.
    """
    found = find_definition(True, folder, repository_root(folder.resolve()))
    text = before = found.file.read_bytes().decode(errors="surrogateescape")
    try:
        root = read_jsonc(text)
    except json.JSONDecodeError as error:
        raise _invalid(f"{found.file}:{error.lineno}:{error.colno}: {error.msg}") from None
    if not isinstance(root.value, dict):
        raise _invalid(f"{found.file} does not hold an object")
    if not re.search(r"zelda[-_]eval", json.dumps(root.value.get("postCreateCommand"))):
        beside = found.file.parent.relative_to(found.folder).as_posix()
        text = _with_step(text, _install_step(_origin() if origin is None else origin, beside))
    text = _with_extension(text, found.file)
    if text != before:
        found.file.write_bytes(text.encode(errors="surrogateescape"))
    return found.file


def _origin() -> Mapping[str, Any]:
    text = importlib.metadata.distribution(_DISTRIBUTION).read_text("direct_url.json")
    origin: Mapping[str, Any] = json.loads(text or "{}")
    return origin


def _install_step(origin: Mapping[str, Any], beside: str) -> str:
    """Returns the command that installs Zelda from where this copy came from.

    It never installs by name alone: Zelda is on no index, so that would install a stranger's
    package.
    """
    parts = urlsplit(origin.get("url", ""))
    if parts.scheme in ("http", "https", "ssh", "git"):
        if parts.scheme != "ssh":  # The file is committed, so a token must not get into it.
            parts = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="")
        url = parts.geturl()
        if vcs := origin.get("vcs_info"):
            url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
        if subdirectory := origin.get("subdirectory"):
            url += f"#subdirectory={subdirectory}"
        return _install(shlex.quote(f"{_DISTRIBUTION} @ {url}"))
    wheel = f"./{beside}/zelda_eval-*.whl".replace("././", "./")
    advice = f"Zelda is not installed: put its wheel (pip wheel --no-deps) in {beside}/ and rebuild"
    return f"if [ -f {wheel} ]; then {_install(wheel)}; else echo {shlex.quote(advice)} >&2; fi"


def _install(what: str) -> str:
    """Returns a command that installs into its own environment, apart from the project's."""
    home = "~/.local/share/zelda-eval"
    return (
        f"python3 -m venv {home} && {home}/bin/pip install --quiet {what} && "
        f"mkdir -p ~/.local/bin && ln -sf {home}/bin/zelda {home}/bin/zelda-lsp ~/.local/bin"
    )


def _with_step(text: str, step: str) -> str:
    root = read_jsonc(text)
    present = root.children.get("postCreateCommand")
    if present is None:
        return _append(text, root, f'"postCreateCommand": {json.dumps({_STEP: step})}')
    if isinstance(present.value, dict):
        name = _DISTRIBUTION if _STEP in present.value else _STEP
        return _append(text, present, f'"{name}": {json.dumps(step)}')
    theirs = f'"project": {text[present.start : present.end]}, ' if present.value else ""
    return (
        f'{text[: present.start]}{{ {theirs}"{_STEP}": {json.dumps(step)} }}{text[present.end :]}'
    )


def _with_extension(text: str, file: Path) -> str:
    node = read_jsonc(text)
    for depth, key in enumerate(_EXTENSIONS):
        if not isinstance(node.value, dict):
            raise _invalid(f"{file}: {'.'.join(_EXTENSIONS[:depth])} is not an object")
        if key not in node.children:
            return _append(text, node, f'"{key}": {_nested(_EXTENSIONS[depth + 1 :])}')
        node = node.children[key]
    if not isinstance(node.value, list):
        raise _invalid(f"{file}: {'.'.join(_EXTENSIONS)} is not a list")
    if any(str(name).partition("@")[0].lower() == EXTENSION for name in node.value):
        return text
    return _append(text, node, f'"{EXTENSION}"')


def _nested(keys: Sequence[str]) -> str:
    return f'{{ "{keys[0]}": {_nested(keys[1:])} }}' if keys else f'["{EXTENSION}"]'


def _append(text: str, parent: JsonNode, entry: str) -> str:
    """Adds an entry after the last one and its comment, on its own line if the others have one."""
    closer = parent.end - 1
    last = max(parent.children.values(), key=lambda child: child.end, default=None)
    after = last.end if last else parent.start + 1
    gap = text[after:closer]
    trailing = "," in re.sub(r"//[^\n]*|/\*.*?\*/", "", gap, flags=re.DOTALL)
    comma = "," if last and not trailing else ""
    lead = " " if last else ""
    if "\n" in gap[len(gap.rstrip()) :]:
        line = text[text.rfind("\n", 0, last.start if last else closer) + 1 :]
        indent = line[: len(line) - len(line.lstrip(" \t"))]
        if last is None:
            indent += "  "
        lead = ("\r\n" if "\r\n" in text else "\n") + indent
    kept = gap.rstrip()
    rest = text[after + len(kept) :]
    final_comma = "," if trailing else ""
    return f"{text[:after]}{comma}{kept}{lead}{entry}{final_comma}{rest}"


def _invalid(message: str) -> ZeldaError:
    return ZeldaError(
        Code.DEVCONTAINER_INVALID, message, "Correct it, and run `zelda init --devcontainer` again."
    )
