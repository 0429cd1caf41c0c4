"""The real agent signs in, and gets through a company's network. All keys are made up."""

import json
from pathlib import Path

import pytest

from tests.cluster import Cluster
from tests.machine import DONE, bash, stored, suite, tested_by
from tests.proxy import behind_proxy

pytestmark = pytest.mark.flow


def test_a_key_helper_a_proxy_and_certificates_serve_the_check_the_agent_and_the_judge(
    machine, closed_port
):
    helper = "echo >> calls; echo dummy-key-$((`wc -l < calls`))-of-the-helper"
    task = suite(metrics={"requirementFulfillment": True})
    settings = json.dumps({"apiKeyHelper": helper})
    project = machine.project({".claude/settings.json": settings, "zelda/test-a.yaml": task})
    requests = []
    steps = [bash("env; cat $CLAUDE_CODE_CLIENT_KEY"), DONE]
    model = machine.serve(requests.append, agent=steps, judge=[{"verdict": "fail"}])
    behind_proxy(machine, model, closed_port)
    del machine.env["ANTHROPIC_API_KEY"]

    ran = machine.zelda(project, "run", "--yes", "--json")

    assert ran.only["outcome"] == "failed", ran.out
    assert f"has this machine run, for the key: {helper}" in ran.err
    keys = [(request.role, request.headers["x-api-key"]) for request in requests]
    assert "count_tokens" in requests[0].path
    assert list(dict.fromkeys(keys))[:3] == [
        ("agent", "dummy-key-1-of-the-helper"),
        ("agent", "dummy-key-2-of-the-helper"),
        ("judge", "dummy-key-3-of-the-helper"),
    ]
    transcript = json.dumps(stored(project, ran.only, "transcript.json"))
    private = Path(machine.env["CLAUDE_CODE_CLIENT_KEY"]).read_text().splitlines()[1]
    assert private in model.heard("agent") and private not in transcript
    assert "dummy-key-2" not in transcript and stored(project, ran.only, "changes.patch") == ""


def test_an_untrusted_ca_stops_the_run_and_is_not_called_an_outage(machine, closed_port):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    behind_proxy(machine, machine.serve(), closed_port)
    del machine.env["NODE_EXTRA_CA_CERTS"]

    ran = machine.zelda(project, "run", "--json")

    assert (ran.code, ran.only["error"]["code"]) == (2, "CERTIFICATE_UNTRUSTED"), ran.out
    assert "NODE_EXTRA_CA_CERTS" in ran.out


def test_a_clusters_worker_uses_its_own_proxy_and_certificates(machine, tmp_path, closed_port):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    cluster = Cluster(tmp_path)
    machine.stack.callback(cluster.close)
    worker = cluster.start_scheduler().machine("one")
    behind_proxy(worker, worker.serve(), closed_port)
    cluster.start_workers("one")

    ran = machine.zelda(project, "run", "--scheduler", cluster.address, "--yes", "--json")

    assert ran.only["outcome"] == "passed", ran.out
