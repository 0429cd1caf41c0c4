"""The editor's way to the agents, which are imported on first use to keep the start-up quick."""

import contextlib
from typing import TYPE_CHECKING

from zelda.config.agents import AGENT_NAMES, DEFAULT_AGENT_NAME
from zelda.config.loading import load_document
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.yamldoc.document import Document

if TYPE_CHECKING:
    from zelda.agents.protocol import Agent
    from zelda.setup.layout import Layout


def agent(name: str | None = None) -> "Agent":
    from zelda.agents.registry import agent_named

    return agent_named(name)


def agent_with(layout: "Layout") -> "Agent":
    from zelda.agents import registry

    return registry.agent_with(layout)


def agent_for(project: Project, document: Document | None = None) -> "Agent":
    """Returns the agent that a file names, and otherwise its project's."""
    return agent((document and _named_in(document)) or project.config.execution.agent)


def agents_of(project: Project) -> list["Agent"]:
    """Returns the project's own agent, and then those that its suites name."""
    names: list[str | None] = [project.config.execution.agent or DEFAULT_AGENT_NAME]
    others = [name.encode() for name in AGENT_NAMES if name not in names]
    with contextlib.suppress(ZeldaError):
        for file in project.suite_files().values():
            with contextlib.suppress(OSError, ZeldaError):
                content = file.read_bytes()
                if any(name in content for name in others):  # Most need not be parsed for this.
                    names.append(_named_in(load_document(file, Code.SUITE_PARSE_FAILED)))
    return [agent(name) for name in dict.fromkeys(names) if name]


def _named_in(document: Document) -> str | None:
    node = document.get("execution", "agent")
    return next((name for name in AGENT_NAMES if node and node.value == name), None)
