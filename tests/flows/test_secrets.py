"""Where secrets and the key go, with the real agent. All of the secrets are made up."""

import json

import pytest

from tests.machine import DONE, bash, suite, tested_by, write

pytestmark = pytest.mark.flow

RULING = [{"verdict": "fail"}]


def test_inherited_secrets_reach_no_result_report_or_judge(machine):
    secrets = ["dummy-token-123", "dummy-url-pw-456", "dummy-dotenv-789"]
    machine.env |= {"GITHUB_TOKEN": secrets[0], "DATABASE_URL": f"pg://me:{secrets[1]}@db/app"}
    config = "execution: {backend: local, env: [DB_PASS, POSTGRES_PASSWORD]}"
    task = tested_by("env; false", metrics={"requirementFulfillment": True})
    project = machine.project({"zelda.config.yaml": config, "zelda/test-postgres-pool.yaml": task})
    write(project, {".env": f"DB_PASS={secrets[2]}\nPOSTGRES_PASSWORD=postgres\n"})
    model = machine.serve(agent=[bash("env; echo $DB_PASS > postgres.txt"), DONE], judge=RULING)

    ran = machine.zelda(project, "run", "--json", "--junit", "out.xml")
    assert machine.zelda(project, "report", "-o", "out.html").code == 0
    again = machine.zelda(project, "rescore", "latest")

    assert (ran.only["suite"], ran.only["outcome"]) == ("postgres-pool", "failed")
    assert ran.only["secretsInWork"] == ["DB_PASS"]
    reports = [file.read_text() for file in project.glob("out.*")]
    assert [("into its work: DB_PASS" in text) for text in reports] == [True, True]
    kept = [file.read_text() for file in project.glob(".zelda/runs/*/*")]
    everything = "".join([*kept, *reports, ran.out, ran.err, model.heard("judge")])
    assert "GITHUB_TOKEN=[redacted]" in model.heard("judge")
    assert [secret for secret in secrets if secret in everything] == []
    assert again.code == 2 and "cannot be graded again" in again.err


def test_the_settings_endpoint_serves_the_key_check_the_judge_and_both_sides(machine):
    to_gateway, to_own = [], []
    gateway = machine.serve(to_gateway.append, judge=RULING)
    machine.serve(to_own.append, judge=RULING)
    settings = json.dumps({"env": {"ANTHROPIC_BASE_URL": gateway.url}})
    task = suite(metrics={"requirementFulfillment": True})
    project = machine.project({".claude/settings.json": settings, "zelda/test-a.yaml": task})
    write(project, {"CLAUDE.md": "Be brief.\n"})

    ran = machine.zelda(project, "run", "--against", "none", "--trials", "1", "--yes", "--json")
    write(project, {".claude/settings.json": "{}"})
    resumed = machine.zelda(project, "resume", "latest", "--trials", "1", "--yes", "--json")

    assert (ran.code, resumed.code, to_own) == (0, 0, []), ran.out + resumed.out
    assert f"settings.json sets ANTHROPIC_BASE_URL={gateway.url}" in ran.err
    assert sum("count_tokens" in request.path for request in to_gateway) >= 2
    roles = [request.role for request in gateway.requests]
    assert roles.count("agent") == 4 and roles.count("judge") >= 4

    # Now only the baseline names the gateway, and nobody was asked about that.
    to_gateway.clear()
    ran = machine.zelda(project, "run", "--against", "HEAD", "--trials", "1", "--yes", "--json")
    assert (ran.code, to_gateway) == (0, [])
