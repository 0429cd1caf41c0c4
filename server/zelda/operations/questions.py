"""What a person must know before a project's first run."""

import json
import os
from collections.abc import Iterator, Sequence

from zelda.agent.credentials import ANTHROPIC, Credentials
from zelda.operations.dialogue import Question
from zelda.setup.mcp import McpServer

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


def about_servers(servers: Sequence[McpServer]) -> Iterator[Question]:
    if names := ", ".join(server.describe() for server in servers):
        yield Question(
            "Give the agent the project's MCP servers?\n"
            f"They act on the real world in every trial: {names}.",
            json.dumps({server.name: server.config for server in servers}, sort_keys=True),
            "List the servers that you want in execution.mcpServers; [] starts none.",
        )


def about_endpoints(credentials: Credentials) -> Iterator[Question]:
    """The user set the environment's own. Any other comes from the project's files."""
    known = (ANTHROPIC, (os.environ.get("ANTHROPIC_BASE_URL") or ANTHROPIC).rstrip("/"))
    accesses = [credentials.agent, credentials.judge]
    if others := sorted({a.endpoint for a in accesses if not a.cloud and a.url not in known}):
        yield Question(
            f"Send your API key to {' and '.join(others)}?\nThe project's files ask for it.",
            " ".join(others),
            "Change gatewayUrl in the project file, or ANTHROPIC_BASE_URL in its .env.",
        )
