"""Words the questions about what a person must know before a project's first run."""

import json
import os
from collections.abc import Iterator, Sequence

from zelda.agents.credentials import Credentials
from zelda.agents.protocol import Agent
from zelda.commands.dialogue import Question
from zelda.setup.layout import Download, McpServer, Outsider

ON_THE_HOST = Question(
    "Run the agent on this machine?\n"
    "No container runtime can be used, so it would have your permissions and see your files.",
    "fallback",
    "Start Docker or Podman, or set execution.backend to 'local' if that is what you want.",
)
OFF_THE_CLUSTER = Question(
    "Run the agent on this machine?\n"
    "This run's backend is local, and so far that meant the workers of a cluster.",
    "off the cluster",
    "Name the cluster's scheduler again.",
)


def about_outsiders(outsiders: Sequence[Outsider]) -> Iterator[Question]:
    if names := ", ".join(sorted({o.describe() for o in outsiders if isinstance(o, Download)})):
        yield Question(
            "Download the project's plugins?\n"
            f"Their hooks and MCP servers run in every trial: {names}.",
            f"plugins {names}",
            "Turn off those that you do not want in the agent's settings.",
        )
    servers = [one for one in outsiders if isinstance(one, McpServer)]
    if names := ", ".join(server.describe() for server in servers):
        yield Question(
            "Give the agent the project's MCP servers?\n"
            f"They act on the real world in every trial: {names}.",
            json.dumps({server.name: server.config for server in servers}, sort_keys=True),
            "List the servers that you want in execution.mcpServers; [] starts none.",
        )


def about_endpoints(credentials: Credentials, agent: Agent) -> Iterator[Question]:
    """Asks about all that the project's files add to the endpoint that the user has set."""
    known = agent.trusted_urls(os.environ)
    accesses = [credentials.agent, credentials.judge]
    others = {
        access.endpoint for access in accesses if not access.cloud and access.url not in known
    }
    remedy = (
        f"Change gatewayUrl in the project file, or {agent.program.endpoint_variable} in its .env."
    )
    if credentials.redirections:
        others.add(credentials.agent.endpoint)
        remedy = "Take that out of the project's files, or set your own variables in its place."
    if others:
        question = f"Send your API key to {' and '.join(sorted(others))}?"
        reasons = "".join(f"\n- {one}" for one in credentials.redirections)
        yield Question(
            f"{question}\nThe project's files ask for it.{reasons}",
            " ".join(sorted(others)) + reasons,
            remedy,
        )
