"""A comparison of models, efforts or versions differs in exactly that, or is refused."""

import json
from types import SimpleNamespace

import pytest

from tests.report.records import provenance
from zelda.agents.registry import DEFAULT_AGENT
from zelda.commands.preflight.choices import chosen_baseline
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.experiment.sides import Side
from zelda.records.variant import WORKING_TREE, variant_named
from zelda.setup.files import Scope, SetUp


def sides(against, *executions, settings=None):
    suites = [
        ResolvedSuite.model_validate(
            {"testSuiteName": f"s{n}", "prompt": "Go", "acceptanceCriteria": ["Ok"], "execution": e}
        )
        for n, e in enumerate(executions)
    ]
    files = {".claude/settings.json": json.dumps(settings or {}).encode()}
    origins = [provenance({}).with_suite(suite.as_json()) for suite in suites]
    working = Side(WORKING_TREE, SetUp(Scope(DEFAULT_AGENT.layout, ""), files), origins)
    warnings = []
    others = chosen_baseline(against, working, suites, SimpleNamespace(warn=warnings.append))
    return working, others, warnings


@pytest.mark.parametrize(
    ("against", "change"),
    [
        ("model:us.anthropic.claude-v1:0", {"model": "us.anthropic.claude-v1:0"}),
        ("effort:low", {"effort": "low"}),
        ("version:2.1.261", {"agentVersion": "2.1.261"}),
    ],
)
def test_the_baseline_differs_in_one_key(against, change):
    working, (other,), warnings = sides(against, {"model": "claude-opus-5", "effort": "high"})
    own = working.origins[0]
    assert other.origins == [
        own.with_suite(own.suite | {"execution": own.suite["execution"] | change})
    ]
    assert (other.variant, other.variant.name, warnings) == (variant_named(against), against, [])


@pytest.mark.parametrize("against", [None, "none", "HEAD~1", "model", ":/fix", "main@{10:30}"])
def test_a_git_ref_is_no_choice(against):
    assert sides(against, {})[1] == []


@pytest.mark.parametrize(
    ("against", "executions", "settings", "code", "said"),
    [
        ("model:opus", [{"model": "opus"}], {}, Code.SETUPS_IDENTICAL, "the model opus"),
        ("model:opus", [{}], {"model": "opus"}, Code.SETUPS_IDENTICAL, "the model opus"),
        ("model:opus", [{}, {"model": "opus"}], {}, Code.NOT_COMPARABLE, "sides of s1 would"),
        (f"version:{DEFAULT_AGENT.program.version}", [{}], {}, Code.SETUPS_IDENTICAL, "version"),
        ("version:2.1.99", [{}], {}, Code.AGENT_VERSION_UNAVAILABLE, "2.1.99 is too old"),
        (None, [{"agentVersion": "2.1.260"}], {}, Code.AGENT_VERSION_UNAVAILABLE, "too old"),
        ("version:latest", [{}], {}, Code.INVALID_ARGUMENT, "'latest' is no version"),
        ("effort:hard", [{}], {}, Code.INVALID_ARGUMENT, "'xhigh' or 'max'"),
        ("model:", [{}], {}, Code.INVALID_ARGUMENT, "such as sonnet"),
        ("modle:opus", [{}], {}, Code.INVALID_ARGUMENT, "model:"),
        ("effort:max", [{}], {"maxEffortLevel": "high"}, Code.INVALID_ARGUMENT, "maxEffortLevel"),
        (
            None,
            [{"effort": "low"}],
            {"env": {"CLAUDE_CODE_EFFORT_LEVEL": "max"}},
            Code.INVALID_ARGUMENT,
            "CLAUDE_CODE_EFFORT_LEVEL",
        ),
    ],
)
def test_what_would_not_compare_is_refused(against, executions, settings, code, said):
    with pytest.raises(ZeldaError) as raised:
        sides(against, *executions, settings=settings)
    assert raised.value.code is code
    assert said in raised.value.message + raised.value.user_message


@pytest.mark.parametrize(
    ("against", "execution", "said"),
    [
        ("model:opus", {}, "may choose opus too"),
        ("version:2.1.300", {"model": "opus"}, "may choose another model"),
    ],
)
def test_what_the_agent_may_choose_is_a_warning(against, execution, said):
    (warning,) = sides(against, execution, execution)[2]
    assert said in warning
