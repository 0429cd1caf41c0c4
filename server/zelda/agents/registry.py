"""Lists the agents. Outside `agents/`, this is the only way to one."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from zelda.agents.claude_code.agent import ClaudeCode
from zelda.agents.claude_code.validation.files import config_findings
from zelda.agents.protocol import Agent
from zelda.config.agents import AGENT_NAMES, DEFAULT_AGENT_NAME
from zelda.config.models import Execution, ProjectConfig, Suite
from zelda.config.resolution import ResolvedSuite, resolve
from zelda.errors import Code, ZeldaError
from zelda.setup.layout import Layout
from zelda.yamldoc.finding import Finding

DEFAULT_AGENT: Agent = ClaudeCode()


def _codex_findings(
    path: str, text: str, root: Path, is_ignored: Callable[[str], bool]
) -> Iterator[Finding]:
    if path.endswith(".toml"):
        from zelda.agents.codex.config import config_findings

        yield from config_findings(path, text)


# Each finds what an agent drops from a file of settings or servers, and passes over other files.
CONFIG_CHECKS = (config_findings, _codex_findings)


@functools.cache
def agent_named(name: str | None) -> Agent:
    """None stands for the default one. Any other is imported only when it is asked for."""
    if name in (None, DEFAULT_AGENT_NAME):
        return DEFAULT_AGENT
    if name == "codex":
        return _codex()
    raise ZeldaError(
        Code.RESULT_DAMAGED, f"Zelda knows no agent named {name}", "If a newer Zelda does, upgrade."
    )


def agent_of(execution: Execution) -> Agent:
    return agent_named(execution.agent)


def agent_with(layout: Layout) -> Agent:
    return next(agent for agent in map(agent_named, AGENT_NAMES) if agent.layout is layout)


def judge_of(suite: ResolvedSuite) -> Agent:
    """Returns the agent that has the judge's model. An unknown model is the suite's agent's."""
    agents = (agent_named(name) for name in AGENT_NAMES)
    owner = next((agent for agent in agents if agent.owns_model(suite.judge_model)), None)
    return owner or agent_named(suite.judge_agent)


def project_judge(config: ProjectConfig) -> tuple[Agent, str]:
    """Returns the agent and the model for a question that belongs to no suite."""
    suite = resolve(config, Suite.model_construct(prompt="-"), "")
    return judge_of(suite), suite.judge_model


def _codex() -> Agent:
    from zelda.agents.codex.agent import Codex

    return Codex()
