import pytest

from zelda.agent.credentials import find_credentials
from zelda.errors import ZeldaError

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

    assert forwarding.headers == {
        "x-portkey-api-key": "portkey-secret",
        "x-portkey-provider": "anthropic",
    }
    assert holding.headers == {"x-portkey-api-key": "portkey-secret"}
    assert "ANTHROPIC_API_KEY" in forwarding.variables.keys() - holding.variables.keys()


def test_a_cloud_serves_the_judge_too_under_the_originals_template():
    assert found(BEDROCK, gateway="https://api.anthropic.com/v1").judge.variables == BEDROCK


def test_secrets_are_withheld_under_any_name_and_blanked_anywhere():
    credentials = found(KEY | BEDROCK)
    environ = {**KEY, **BEDROCK, "COPY": "sk-the-real-key", "CLAUDECODE": "1", "HOME": "/h"}

    assert credentials.withheld_from(environ) == {"AWS_REGION": "x", "HOME": "/h"}
    assert credentials.redact({"a": ["=aws-secret", 1]}) == {"a": ["=[redacted]", 1]}
    assert "secret" not in repr(credentials)
