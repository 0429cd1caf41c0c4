"""What every agent must do, whatever its backend. One script drives them all."""

import yaml

from tests.machine import DONE, KEY, bash, stored, tested_by

OPENAI_KEY = "sk-dummy-openai-key-of-the-tests"
SKILL = "---\nname: {0}\ndescription: {0}-MARK\n---\nTag the release.\n"
AGENTS = {
    "claude-code": {"instructions": "CLAUDE.md", "skills": ".claude/skills", "other": "OPENAI_"},
    "codex": {"instructions": "AGENTS.md", "skills": ".agents/skills", "other": "ANTHROPIC_"},
}


def serve(machine, only=None, **script):
    """Starts one scripted model for both agents. With `only`, the other one has no key."""
    model = machine.serve(**script)
    machine.env |= {"OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": OPENAI_KEY}
    if only:
        machine.env = {k: v for k, v in machine.env.items() if AGENTS[only]["other"] not in k}
    return model


def project_for(machine, agent, files, **execution):
    config = yaml.safe_dump({"execution": {"agent": agent, "backend": "local", **execution}})
    return machine.project({"zelda.config.yaml": config, **files})


def works_with_the_projects_setup_alone(machine, agent, **execution):
    own = AGENTS[agent]
    steps = [
        {"tool": "Skill", "input": {"skill": "release"}},
        {"tool": "Write", "input": {"file_path": "made.txt", "content": "made\n"}},
        bash("echo $ANTHROPIC_API_KEY $OPENAI_API_KEY; exit 3"),
        DONE,
    ]
    ruling = {"verdict": "pass", "quote": "made"}
    model = serve(machine, only=agent, agent=steps, judge=[ruling])
    personal = machine.home / own["skills"] / "personal/SKILL.md"
    personal.parent.mkdir(parents=True)
    personal.write_text(SKILL.format("personal"))
    task = tested_by(
        'test -f made.txt && test -z "$ANTHROPIC_API_KEY$OPENAI_API_KEY"',
        metrics={"requirementFulfillment": True},
        expect=[
            {"name": "skill", "must": {"use": "release"}},
            {"name": "order", "must": {"run": "echo", "after": {"change": "made.txt"}}},
        ],
    )
    files = {
        own["instructions"]: "# Style\nINSTRUCTIONS-MARK\n",
        f"{own['skills']}/release/SKILL.md": SKILL.format("release"),
        "zelda/test-a.yaml": task,
    }
    project = project_for(machine, agent, files, **execution)

    ran = machine.zelda(project, "run", "--json")

    assert ran.only["outcome"] == "passed", ran.out
    assert ran.only["executionBackend"] == execution.get("backend", "local")
    assert [one["result"] for one in ran.only["expectations"]] == ["followed", "followed"]
    heard, judged = model.heard("agent"), model.heard("judge")
    assert "INSTRUCTIONS-MARK" in heard and "release-MARK" in heard
    assert "personal-MARK" not in heard and "made.txt" in judged and "-MARK" not in judged
    result = stored(project, ran.only)
    assert result["usage"][f"{own['skills']}/release/SKILL.md"]["uses"] == 1
    assert result["usage"][f"{own['instructions']}#Style"]["loaded"]
    assert result["turnCount"] == 4 and 0 < result["judgeCostUsd"] < result["costUsd"]
    for content in (file.read_bytes() for file in project.glob(".zelda/**/*") if file.is_file()):
        assert KEY.encode() not in content and OPENAI_KEY.encode() not in content
