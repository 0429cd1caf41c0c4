"""Lists the agents by the names that `execution.agent` takes."""

from typing import Literal, get_args

AgentName = Literal["claude-code", "codex"]
AGENT_NAMES: tuple[AgentName, ...] = get_args(AgentName)
DEFAULT_AGENT_NAME: AgentName = "claude-code"
TITLES: dict[AgentName, str] = {"claude-code": "Claude Code", "codex": "Codex"}
DESCRIPTIONS: dict[AgentName, str] = {
    "claude-code": "Anthropic's agent.",
    "codex": "OpenAI's agent. It needs the extra codex.",
}

OWN_CHOICE = "default"
"""As the name of a model, this leaves the choice to the agent."""
