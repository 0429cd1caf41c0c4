"""Settings for the sandbox that a run would refuse, or that would do nothing."""

from collections.abc import Iterator
from pathlib import Path

from zelda.config.discovery import is_file, repository_folders
from zelda.config.document import Document
from zelda.config.finding import Finding, Severity, replacement
from zelda.config.kinds import RUN
from zelda.editing.in_force import settings
from zelda.editing.sources import Source
from zelda.errors import Code

WITHHELD = ("ANTHROPIC_", "CLAUDE", "PORTKEY_API_KEY")
"""How the names begin of the variables that only the agent and the judge get."""
_USUAL = (".devcontainer/devcontainer.json", ".devcontainer.json")
_MEANT = dict.fromkeys(("yes", "on", "true"), "true") | dict.fromkeys(
    ("no", "off", "false"), "false"
)


def missing_devcontainer(source: Source, document: Document) -> Iterator[Finding]:
    node = document.get(*(path := ("execution", "devcontainer")))
    if source.kind is RUN or not node or not node.value or not isinstance(node.value, bool | str):
        return
    if document.get("repo") or document.get("ref"):  # Then it is that commit's that counts.
        return
    if any(map(is_file, _candidates(source.project.root, node.value))):
        return
    # In YAML 1.2 these are words, and so would be paths.
    meant = _MEANT.get(str(node.value).casefold()) if isinstance(node.value, str) else None
    named = isinstance(node.value, str)
    severity: Severity = "warning" if _in_force(source, document, "backend") == "local" else "error"
    yield Finding(
        Code.DEVCONTAINER_NOT_FOUND,
        f"there is no devcontainer at {node.value}" if named else "the project has no devcontainer",
        f"Write {meant}." if meant else f"Add {_USUAL[0]}, or give the path of another.",
        node.span,
        path,
        severity,
        replacement(node.span, meant) if meant else None,
    )


def _candidates(root: Path, setting: bool | str) -> list[Path]:
    if isinstance(setting, str):
        path = root / setting
        return [path, *(path / name for name in ("devcontainer.json", *_USUAL))]
    return [folder / name for folder in (root, repository_folders(root)[-1]) for name in _USUAL]


def withheld_variables(source: Source, document: Document) -> Iterator[Finding]:
    listed = document.get("execution", "env") if source.kind is not RUN else None
    for index, item in enumerate((listed.items if listed else None) or []):
        if isinstance(item.value, str) and item.value.startswith(WITHHELD):
            yield Finding(
                Code.VARIABLE_WITHHELD,
                f"{item.value} is never passed: credentials and Claude Code's settings stay out",
                "Remove it. The agent gets its key anyway, and the checks must not have it.",
                item.span,
                ("execution", "env", index),
                "warning",
            )


def container_not_required(source: Source, document: Document) -> Iterator[Finding]:
    if source.kind is RUN or _in_force(source, document, "backend") != "local":
        return
    for name in ("requireContainer", "backend"):
        node = document.get("execution", name)
        if node and _in_force(source, document, "requireContainer"):
            yield Finding(
                Code.REQUIRE_CONTAINER_IGNORED,
                "requireContainer does nothing with 'backend: local', which has no isolation",
                "Set backend to 'container', or requireContainer to false.",
                node.span,
                ("execution", name),
                "warning",
            )
            return


def _in_force(source: Source, document: Document, name: str) -> object:
    return next((one.value for one in settings(source, document, ("execution", name))), None)
