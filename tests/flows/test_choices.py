"""A model, an effort or a version is compared like a set-up, and reaches the real agent."""

import io
import tarfile

import pytest

from tests.machine import stored, tested_by
from zelda.agents.registry import DEFAULT_AGENT

pytestmark = pytest.mark.flow

SUITE = {"zelda/test-a.yaml": tested_by("true")}


def asked_for(model):
    return {(r.body["model"], r.body["output_config"]["effort"]) for r in model.requests}


def test_only_the_named_choice_differs_and_it_wins_over_the_settings(machine):
    settings = '{"model": "haiku", "effortLevel": "medium"}'
    project, model = machine.project(SUITE | {".claude/settings.json": settings}), machine.serve()

    options = ["--model", "claude-opus-5-6", "--effort", "high", "--against", "effort:low"]
    ran = machine.zelda(project, "run", *options, "--trials", 1, "--json")

    assert asked_for(model) == {("claude-opus-5-6", "high"), ("claude-opus-5-6", "low")}
    (comparison,) = ran.json["comparisons"]
    assert (comparison["baseline"], comparison["warnings"]) == ("effort:low", [])
    assert "list prices of claude-opus-5-6" in " ".join(ran.err.split())


def test_a_version_is_downloaded_once_and_only_its_side_gets_it(machine):
    project, log = machine.project(SUITE), machine.folder / "log"
    machine.serve()
    script = f'#!/bin/sh\necho started >> {log}\nexec {DEFAULT_AGENT.program.on_host()} "$@"\n'
    with tarfile.open(machine.folder / "a.tgz", "w:gz") as package:
        member = tarfile.TarInfo("package/claude")
        member.size = len(script)
        package.addfile(member, io.BytesIO(script.encode()))
    machine.stand_in("npm", f'echo "$*" >> {log}; cp {machine.folder}/a.tgz .')

    ran = machine.zelda(project, "run", "--against", "version:2.1.300", "--trials", 1, "--json")

    download, *starts = log.read_text().splitlines()
    assert "@anthropic-ai/claude-code-" in download and download.endswith("@2.1.300")
    assert starts == ["started"]
    records = [stored(project, one) for one in ran.json["evaluations"]]
    assert {
        one["variant"]: (one["outcome"], one["testSuite"]["execution"].get("agentVersion"))
        for one in records
    } == {"working-tree": ("passed", None), "version:2.1.300": ("passed", "2.1.300")}
    # The stand-in is really the usual agent, and the result does not hide that.
    assert "the same on both sides" in ran.json["comparisons"][0]["warnings"][0]


def test_a_version_that_does_not_exist_costs_nothing(machine):
    project, model = machine.project(SUITE), machine.serve()
    machine.stand_in("npm", "echo 'npm error notarget No matching version found'; exit 1")

    ran = machine.zelda(project, "run", "--against", "version:9.9.9")

    assert (ran.code, model.requests) == (2, [])
    assert "Could not download Claude Code 9.9.9" in ran.err and "No matching version" in ran.err
