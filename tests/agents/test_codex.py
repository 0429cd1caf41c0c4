"""What Zelda knows of Codex, as far as that needs no session."""

import json

import pytest

from tests.machine import suite, write
from tests.setup.reading import read
from zelda.agents.codex.endings import ending_of
from zelda.agents.registry import DEFAULT_AGENT, agent_named, judge_of
from zelda.commands.check import check
from zelda.config.models import Execution, Metrics, ProjectConfig, Suite
from zelda.config.resolution import resolve
from zelda.errors import Code, ZeldaError
from zelda.runs.sign_ins import joined, sign_ins
from zelda.setup.pieces import pieces, without

CODEX = agent_named("codex")
KEY = {"OPENAI_API_KEY": "sk-dummy-openai-key"}
CONFIG = """\
model = "gpt-6-luna"  # Cheap.

[mcp_servers.docs]
command = "docs"

[mcp_servers.tickets]
url = "https://tickets.example/mcp"
"""


def setup_of(files, folder=""):
    return read(files, folder=folder, agent=CODEX)


def judged(own=None, **project):
    config = ProjectConfig(metrics=Metrics(requirement_fulfillment=True), **project)
    task = Suite(prompt="Go.", acceptance_criteria=["Done"], execution=own or Execution())
    return resolve(config, task, "a")


# Codex 0.173 reported these, for the replies of a scripted model.
@pytest.mark.parametrize(
    ("info", "message", "end"),
    [
        ({"httpConnectionFailed": {"httpStatusCode": 401}}, "401", Code.API_KEY_REFUSED),
        ({"httpConnectionFailed": {"httpStatusCode": 404}}, "404", Code.EXECUTION_SESSION_FAILED),
        ({"responseTooManyFailedAttempts": {"httpStatusCode": 429}}, "429", Code.API_UNAVAILABLE),
        ("usageLimitExceeded", "Quota exceeded.", Code.SPEND_LIMIT_REACHED),
        ("internalServerError", "High demand.", Code.API_UNAVAILABLE),
        ("contextWindowExceeded", "Out of room.", "context_full"),
        ("other", "Incomplete response returned, reason: max_output_tokens", "max_tokens"),
        ("other", '{"error": {"message": "Bad."}}', Code.EXECUTION_SESSION_FAILED),
    ],
)
def test_each_failed_turn_has_its_owner(info, message, end):
    found = ending_of({"codexErrorInfo": info, "message": message}, CODEX.no_credentials({}).agent)
    assert getattr(found, "code", found) == end


@pytest.mark.parametrize(
    ("agent", "model", "judge"),
    [
        ("codex", None, CODEX),
        ("codex", "our-own", CODEX),
        ("codex", "sonnet", DEFAULT_AGENT),
        (None, "gpt-6-luna", CODEX),
        (None, "our-own", DEFAULT_AGENT),
    ],
)
def test_the_judge_runs_on_the_agent_that_has_its_model(agent, model, judge):
    named = {"judge_model": model} if model else {}
    assert judge_of(judged(Execution(agent=agent), **named)) is judge


def test_a_suite_with_another_agent_does_not_inherit_the_projects_model():
    project = Execution(model="opus", effort="low")
    execution = judged(Execution(agent="codex"), execution=project).execution
    assert (execution.model, execution.effort) == (None, "low")


def test_a_judge_on_the_other_agent_says_how_to_do_without_its_key():
    with pytest.raises(ZeldaError, match="sonnet, needs a key for Claude Code") as raised:
        sign_ins([judged(Execution(agent="codex"), judge_model="sonnet")], KEY, {}, {})
    assert "Set judgeModel to 'default'" in raised.value.user_message


def test_both_keys_are_kept_from_the_checks_but_openais_only_where_codex_runs():
    environ = KEY | {"ANTHROPIC_API_KEY": "sk-ant-dummy-key", "PATH": "/bin"}

    def passed_on(agent):
        found = sign_ins([judged(Execution(agent=agent))], environ, {}, {})
        return set(joined(list(found.values()), environ).withheld_from(environ))

    assert (passed_on("codex"), passed_on(None)) == ({"PATH"}, {"PATH", "OPENAI_API_KEY"})


def test_a_server_is_left_out_and_the_rest_of_its_file_stays():
    setup = setup_of({".codex/config.toml": CONFIG})
    (tickets,) = [piece for piece in pieces(setup) if piece.name == "tickets"]
    left = without([tickets], setup)[".codex/config.toml"].decode()
    assert left.rstrip() == CONFIG.partition("[mcp_servers.tickets]")[0].rstrip()


def test_a_baseline_keeps_the_model_and_what_is_forbidden():
    rules = 'prefix_rule(pattern = ["git", "push"], decision = "forbidden")\n'
    working = setup_of({".codex/config.toml": CONFIG, ".codex/rules/a.rules": rules})
    older = setup_of({".codex/config.toml": 'model = "gpt-5.5"\nweb_search = "live"\n'})
    assert CODEX.layout.forbidden_tools(working) == ["git push"]
    assert CODEX.layout.safeguards(working) == {
        ".codex/rules/a.rules": rules.encode(),
        ".codex/config.toml": b'model = "gpt-6-luna"\n',
    }
    (edited,) = CODEX.layout.with_conditions_of(working, older).values()
    assert sorted(edited.splitlines()) == [b'model = "gpt-6-luna"', b'web_search = "live"']


def test_all_instructions_share_one_limit_on_their_size():
    files = {"AGENTS.md": "a\n" * 16_000, "app/AGENTS.md": "b\n" * 1000}
    (fault,) = setup_of(files, "app").reading.faults
    assert fault.file == "app/AGENTS.md" and fault.message.startswith("is cut off in line 385")


def test_check_names_what_reaches_only_one_of_the_projects_agents(tmp_path):
    skill = "---\ndescription: Releases.\n---\nTag it.\n"
    files = {
        "zelda.config.yaml": "{}",
        "zelda/test-a.yaml": suite(),
        "AGENTS.md": "Be brief.\n",
        "CLAUDE.md": "@AGENTS.md\n",
        ".claude/rules/tests.md": "Write tests first.\n",
        ".claude/skills/copied/SKILL.md": skill,
        ".agents/skills/copied/SKILL.md": skill,
        ".agents/skills/alone/SKILL.md": skill + "Push it.\n",
    }

    def found():
        every = (one for one in check([], tmp_path) if one.finding.code == Code.ONE_AGENT_ONLY)
        return {one.file.relative_to(tmp_path).as_posix(): one.finding.message for one in every}

    write(tmp_path, files)
    assert found() == {}
    write(tmp_path, {"zelda/test-b.yaml": suite(execution={"agent": "codex"})})
    said = "this file reaches {} but not {}, which the project uses too"
    assert found() == {
        ".agents/skills/alone/SKILL.md": said.format("Codex", "Claude Code"),
        ".claude/rules/tests.md": said.format("Claude Code", "Codex"),
    }


def test_an_older_log_gives_the_models_own_calls(tmp_path):
    shell = json.dumps({"command": ["bash", "-lc", "make test"]})
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+new\n*** End Patch"
    items = [
        {"type": "function_call", "name": "shell", "call_id": "1", "arguments": shell},
        {"type": "function_call_output", "call_id": "1", "output": "Exit code: 2\nOutput:\nNo."},
        {"type": "custom_tool_call", "name": "apply_patch", "call_id": "2", "input": patch},
        {"type": "custom_tool_call_output", "call_id": "2", "output": "Success."},
    ]
    lines = [("session_meta", {"id": "s", "cwd": "/p"}), *(("response_item", i) for i in items)]
    text = "".join(json.dumps({"timestamp": "t", "type": k, "payload": v}) + "\n" for k, v in lines)
    write(tmp_path, {"log.jsonl": text + '{"cut off'})

    session = CODEX.logs.read([str(tmp_path / "log.jsonl")])

    assert [(one.kind, one.subject, one.state) for one in session.actions] == [
        ("ran", "make test", "failed"),
        ("changed", "a.py", "done"),
    ]
    assert session.actions[1].replacements == (("old\n", "new\n"),) and session.unreadable == 1
