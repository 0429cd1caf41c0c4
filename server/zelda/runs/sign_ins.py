"""Finds which agents a run needs, to work or to judge, and how each of them reaches a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from zelda.agents.credentials import Credentials
from zelda.agents.protocol import Agent
from zelda.agents.registry import agent_named, agent_of, judge_of
from zelda.config.agents import OWN_CHOICE
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.grading.score import needs_judge


def working_agents(suites: Sequence[ResolvedSuite]) -> list[Agent]:
    return list(dict.fromkeys(agent_of(suite.execution) for suite in suites))


def needed_agents(suites: Sequence[ResolvedSuite]) -> list[Agent]:
    judges = (judge_of(suite) for suite in suites if needs_judge(suite))
    return list(dict.fromkeys([*working_agents(suites), *judges]))


def sign_ins(
    suites: Sequence[ResolvedSuite],
    environ: Mapping[str, str],
    dotenv: Mapping[str, str],
    variables: Mapping[str, str] | None,
) -> dict[Agent, Credentials]:
    """Raises for an agent that has no key. `variables` are those of the project's set-up."""
    found = {}
    for agent in needed_agents(suites):
        judged = next((s for s in suites if needs_judge(s) and judge_of(s) is agent), None)
        gateway, model = judged.gateway_url if judged else None, (judged or suites[0]).judge_model
        try:
            found[agent] = agent.find_credentials(environ, dotenv, gateway, model, variables)
        except ZeldaError as error:
            if error.code != Code.API_KEY_MISSING or agent in working_agents(suites):
                raise
            raise ZeldaError(
                error.code,
                f"The judge's model, {model}, needs a key for {agent.program.title}",
                f"Set judgeModel to '{OWN_CHOICE}', and the suite's own agent judges. "
                f"Or give it a key. {error.user_message}",
            ) from None
    return found


def joined(each: Sequence[Credentials], environ: Mapping[str, str]) -> Credentials:
    """Returns the first, made to withhold the keys of all. The default agent's are always kept."""
    every = [agent_named(None).no_credentials(environ), *each]
    return replace(
        each[0],
        reserved_variables=tuple({name: 0 for one in every for name in one.reserved_variables}),
        keys={name: key for one in every for name, key in one.keys.items()},
    )
