"""The real agent signs in from a real container, where nothing but loopback can be reached."""

import pytest

from tests.engine.private import IMAGE, USER_IMAGE
from tests.machine import tested_by
from tests.proxy import behind_proxy

pytestmark = [pytest.mark.engine, pytest.mark.flow]


def project_on(machine, image, **keys):
    config = f"execution: {{image: '{image}'}}"
    task = tested_by("true", **keys)
    return machine.project({"zelda.config.yaml": config, "zelda/test-a.yaml": task})


def test_a_proxy_a_ca_and_a_client_certificate_reach_the_container(machine, podman, closed_port):
    behind_proxy(machine, machine.serve(), closed_port)

    ran = machine.zelda(project_on(machine, USER_IMAGE), "run", "--json")

    assert (ran.only["outcome"], ran.only["executionBackend"]) == ("passed", "container"), ran.out


@pytest.mark.parametrize(
    ("cloud", "address"),
    [("MANTLE", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"), ("ANTHROPIC_AWS", "ANTHROPIC_AWS_BASE_URL")],
)
def test_aws_keys_sign_the_requests(machine, podman, cloud, address):
    model = machine.serve()
    del machine.env["ANTHROPIC_API_KEY"]
    # ANTHROPIC_BASE_URL stays, since it gives the container this machine's loopback.
    machine.env |= {
        f"CLAUDE_CODE_USE_{cloud}": "1",
        address: model.url,
        "ANTHROPIC_AWS_WORKSPACE_ID": "wrkspc_dummy",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "DUMMYKEYID",
        "AWS_SECRET_ACCESS_KEY": "dummy-aws-secret",
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    ran = machine.zelda(project_on(machine, IMAGE), "run", "--json")

    assert ran.only["outcome"] == "passed", ran.out
    assert "Credential=DUMMYKEYID/" in model.requests[-1].headers["authorization"]


def test_a_session_starts_under_a_managed_mcp_json(machine, podman):
    machine.serve()
    file = "/etc/claude-code/managed-mcp.json"
    manage = f"""mkdir /etc/claude-code; echo '{{"mcpServers": {{}}}}' > {file}"""

    ran = machine.zelda(project_on(machine, IMAGE, setupCommand=manage), "run", "--json")

    assert ran.only["outcome"] == "passed", ran.out
