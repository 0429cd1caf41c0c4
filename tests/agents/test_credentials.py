import json

import pytest

from zelda.agents.claude_code.sign_in import custom_headers, find_credentials, held_to
from zelda.agents.registry import DEFAULT_AGENT
from zelda.commands.preflight.questions import about_endpoints
from zelda.errors import ZeldaError
from zelda.setup.files import Scope, SetUp

KEY = {"ANTHROPIC_API_KEY": "sk-the-real-key"}
BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_SECRET_ACCESS_KEY": "aws-secret", "AWS_REGION": "x"}


def found(environ, dotenv=None, gateway=None, model="sonnet"):
    return find_credentials(environ, dotenv or {}, gateway, model)


def test_the_environment_wins_over_dotenv_unless_it_is_blank():
    assert found(KEY, {"ANTHROPIC_API_KEY": "other"}).agent.variables == KEY
    assert found({"ANTHROPIC_API_KEY": ""}, KEY).agent.source == "ANTHROPIC_API_KEY from .env"


def test_a_claude_ai_login_is_no_key():
    with pytest.raises(ZeldaError) as refused:
        found({"CLAUDE_CODE_OAUTH_TOKEN": "a-login"})
    assert "claude.ai" in refused.value.user_message


@pytest.mark.parametrize(
    "gateway", ["https://g.example", "https://g.example/v1", "https://g.example/V1/?a#b"]
)
def test_a_gateway_is_the_judges_alone_with_or_without_v1(gateway):
    credentials = found(KEY, gateway=gateway)
    assert (credentials.judge.url, credentials.agent.url) == (
        "https://g.example",
        "https://api.anthropic.com",
    )


def test_portkey_gets_the_providers_key_only_when_it_has_none():
    environ = {**KEY, "PORTKEY_API_KEY": "portkey-secret"}
    forwarding = found(environ, gateway="https://api.portkey.ai/v1").judge
    holding = found(environ, gateway="https://api.portkey.ai/v1", model="@team/sonnet").judge

    assert custom_headers(forwarding.variables) == {
        "x-portkey-api-key": "portkey-secret",
        "x-portkey-provider": "anthropic",
    }
    assert custom_headers(holding.variables) == {"x-portkey-api-key": "portkey-secret"}
    assert "ANTHROPIC_API_KEY" in forwarding.variables.keys() - holding.variables.keys()


def test_a_cloud_serves_the_judge_too_under_the_originals_template():
    assert found(BEDROCK, gateway="https://api.anthropic.com/v1").judge.variables == BEDROCK


def test_secrets_are_withheld_under_any_name_and_blanked_anywhere():
    credentials = found(KEY | BEDROCK)
    environ = {**KEY, **BEDROCK, "COPY": "sk-the-real-key", "CLAUDECODE": "1", "HOME": "/h"}

    assert credentials.withheld_from(environ) == {"AWS_REGION": "x", "HOME": "/h"}
    assert credentials.redact({"a": ["=aws-secret", 1]}) == {"a": ["=[redacted]", 1]}
    assert "secret" not in repr(credentials)


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("ANTHROPIC_BASE_URL", "https://me:dummy-pw-1@g.example", "=https://g.example"),
        ("HTTPS_PROXY", "me:dummy-pw-1@proxy.example:80", "=proxy.example:80"),
        ("ANTHROPIC_AUTH_TOKEN", "dummy-pw-1", ""),
        ("ANTHROPIC_CUSTOM_HEADERS", "x-key: dummy-pw-1", ""),
        ("CLAUDE_CODE_USE_BEDROCK", "1", "=1"),
        ("NODE_TLS_REJECT_UNAUTHORIZED", "0", "=0"),
    ],
)
def test_what_the_settings_redirect_is_asked_about_and_serves_the_judge_too(name, value, shown):
    credentials = find_credentials(KEY, {}, None, "sonnet", {name: value})
    (question,) = about_endpoints(credentials, DEFAULT_AGENT)

    assert credentials.agent.variables[name] == credentials.judge.variables[name] == value
    assert question.text.endswith(f".claude/settings.json sets {name}{shown}")
    assert "dummy-pw-1" not in question.text + credentials.redact(value)


def test_settings_that_redirect_nothing_change_nothing():
    credentials = find_credentials(KEY, {}, None, "sonnet", {"ANTHROPIC_MODEL": "opus", "A": "1"})
    assert credentials.agent.variables == KEY and not list(
        about_endpoints(credentials, DEFAULT_AGENT)
    )


def test_a_variant_with_an_endpoint_of_its_own_is_held_to_the_runs_and_keeps_its_model():
    env = {"ANTHROPIC_BASE_URL": "https://old.example", "ANTHROPIC_MODEL": "opus"}
    files = {".claude/settings.json": json.dumps({"env": env}).encode()}
    access = held_to(found(KEY).agent, SetUp(Scope(DEFAULT_AGENT.layout, ""), files))
    held = {"ANTHROPIC_MODEL": "opus", "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1"}
    assert access.variables == KEY | held
