"""The ways in that need no agent to be seen. All keys are made up."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from zelda.agents.claude_code.endpoint import check_endpoint
from zelda.agents.claude_code.sign_in import find_credentials
from zelda.agents.registry import DEFAULT_AGENT
from zelda.commands.preflight.questions import about_endpoints
from zelda.errors import Code, ZeldaError

KEY = {"ANTHROPIC_API_KEY": "sk-dummy-key"}


def found(environ, dotenv=None, **project):
    return find_credentials(environ, dotenv or {}, None, "sonnet", project)


def test_without_a_key_the_error_says_what_cannot_work_and_what_can():
    with pytest.raises(ZeldaError) as missing:
        found({})
    for words in ("Pro or Max", "~/.claude/settings.json", "check`", "preview`", "demo`"):
        assert words in missing.value.user_message


@pytest.mark.parametrize("cloud", ["BEDROCK", "MANTLE", "ANTHROPIC_AWS"])
def test_an_aws_profile_signs_in_with_a_remedy_for_containers(cloud):
    environ = {f"CLAUDE_CODE_USE_{cloud}": "1", "AWS_PROFILE": "work"}
    assert found(environ).agent.variables == found(environ).judge.variables == environ
    assert "aws configure export-credentials" in found(environ).container_warning
    assert not found(environ | {"AWS_SECRET_ACCESS_KEY": "dummy-secret"}).container_warning


def test_a_key_in_a_variable_is_used_in_place_of_the_helper():
    agent = found(KEY, apiKeyHelper="echo other").agent
    assert (agent.key_command, agent.variables["ANTHROPIC_API_KEY"]) == (None, "sk-dummy-key")


async def test_the_helper_is_asked_about_and_never_runs_on_a_clusters_worker(tmp_path):
    credentials = found({}, apiKeyHelper=f"echo key | tee {tmp_path}/ran")
    (question,) = about_endpoints(credentials, DEFAULT_AGENT)
    with pytest.raises(ZeldaError, match="only on the machine that starts a run"):
        await credentials.agent.signed_in(credentials.secrets)
    assert "echo key" in question.text and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo dummy-key; echo Log in first >&2; exit 1", "Log in first"),
        ("echo Welcome; echo dummy-key", "on one line"),
        ("true", "on one line"),
    ],
)
async def test_a_helper_that_gives_no_key_is_named_with_the_cause(tmp_path, script, cause):
    credentials = found({"PATH": os.defpath}, apiKeyHelper=script).at_home(tmp_path)
    with pytest.raises(ZeldaError, match=f"apiKeyHelper gave no key: .*{cause}") as failed:
        await credentials.agent.signed_in(credentials.secrets)
    assert "dummy-key" not in failed.value.message


def test_a_file_that_dotenv_would_have_copied_into_a_container_is_asked_about():
    (question,) = about_endpoints(
        found(KEY, {"CLAUDE_CODE_CLIENT_CERT": "/no/such.pem"}), DEFAULT_AGENT
    )
    assert ".env sets CLAUDE_CODE_CLIENT_CERT=/no/such.pem" in question.text


@pytest.mark.parametrize(
    ("said", "listing", "expected"),
    [
        ("key not allowed to access model", 401, None),
        ("Unauthorized", 200, None),
        ("Unauthorized", 401, Code.API_KEY_REFUSED),
    ],
)
async def test_a_gateway_that_refuses_one_model_has_not_refused_the_key(said, listing, expected):
    class Gateway(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.answer(401)

        def do_GET(self):
            self.answer(listing)

        def answer(self, status):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(said.encode())

    code = None
    with HTTPServer(("127.0.0.1", 0), Gateway) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            await check_endpoint(found(KEY | {"ANTHROPIC_BASE_URL": url}).agent)
        except ZeldaError as error:
            code = error.code
        finally:
            server.shutdown()
    assert code == expected
