"""Reports settings for the sandbox that a run would refuse, or that would do nothing."""

from collections.abc import Iterator

from zelda.config.container_files import (
    USUAL_DEVCONTAINER_FILES,
    agentbox_problem,
    devcontainer_candidates,
)
from zelda.config.discovery import is_file, repository_root
from zelda.config.kinds import RUN
from zelda.errors import Code
from zelda.language.agent import agent, agent_for
from zelda.language.effective_values import effective_values
from zelda.language.sources import Source
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Finding, Severity, replacement

_MEANT = dict.fromkeys(("yes", "on", "true"), "true") | dict.fromkeys(
    ("no", "off", "false"), "false"
)


def missing_devcontainer(source: Source, document: Document) -> Iterator[Finding]:
    node = document.get(*(path := ("execution", "devcontainer")))
    if source.kind is RUN or not node or not node.value or not isinstance(node.value, bool | str):
        return
    if document.get("repo") or document.get("ref"):  # That commit's devcontainer is the one used.
        return
    root = source.project.root
    if any(map(is_file, devcontainer_candidates(node.value, root, repository_root(root)))):
        return
    # YAML 1.2 reads "yes" and the like as words, so they would be taken for paths.
    meant = _MEANT.get(str(node.value).casefold()) if isinstance(node.value, str) else None
    named, usual = isinstance(node.value, str), USUAL_DEVCONTAINER_FILES[0]
    severity: Severity = "warning" if _in_force(source, document, "backend") == "local" else "error"
    yield Finding(
        Code.DEVCONTAINER_NOT_FOUND,
        f"there is no devcontainer at {node.value}" if named else "the project has no devcontainer",
        f"Write {meant}." if meant else f"Add {usual}, or give the path of another.",
        node.span,
        path,
        severity,
        replacement(node.span, meant) if meant else None,
    )


def withheld_variables(source: Source, document: Document) -> Iterator[Finding]:
    listed = document.get("execution", "env") if source.kind is not RUN else None
    for index, item in enumerate((listed.items if listed else None) or []):
        programs = (one.program for one in (agent(), agent_for(source.project, document)))
        name = item.value if isinstance(item.value, str) else ""
        if owner := next((p for p in programs if name.startswith(p.reserved_variables)), None):
            yield Finding(
                Code.VARIABLE_WITHHELD,
                f"{item.value} is never passed: credentials and {owner.title}'s settings stay out",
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
    return next(
        (one.value for one in effective_values(source, document, ("execution", name))), None
    )


def unusable_agentbox(source: Source, document: Document) -> Iterator[Finding]:
    path = ("execution", "agentboxPath")
    node = document.get(*path)
    if source.kind is RUN or node is None or not isinstance(node.value, str) or not node.value:
        return
    if problem := agentbox_problem(node.value, source.project.path(node.value)):
        written = document.get("execution", "backend")
        backend = written.value if written else source.project.config.execution.backend
        # The local backend never starts agentbox, so the run would succeed.
        severity: Severity = "warning" if backend == "local" else "error"
        yield Finding(
            problem.code, problem.message, problem.user_message, node.span, path, severity
        )
