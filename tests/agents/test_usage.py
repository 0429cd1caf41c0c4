"""Coverage counts what the model was given, which is not what Claude Code lists for people."""

from tests.setup.reading import read
from zelda.agents.registry import DEFAULT_AGENT
from zelda.records.transcript import Loaded, Message, ToolCall, Transcript

SKILL = ".claude/skills/s/SKILL.md"


def usage(files, transcript):
    return {one.piece.id: one for one in DEFAULT_AGENT.usage(transcript, read(files), "Go.", [])}


def test_a_skill_that_no_person_can_call_is_loaded():
    files = {SKILL: "---\ndescription: A\nuser-invocable: false\n---\n"}
    assert usage(files, Transcript())[SKILL].loaded


def test_a_skill_that_the_model_cannot_call_is_not_loaded():
    files = {SKILL: "---\ndescription: A\ndisable-model-invocation: true\n---\n"}
    assert not usage(files, Transcript(loaded=Loaded(skills=["s"])))[SKILL].loaded


def test_a_skill_is_used_with_the_sub_agent_that_preloads_it():
    files = {
        SKILL: "---\ndescription: A\n---\n",
        ".claude/agents/a.md": "---\nname: a\ndescription: A\nskills: [s]\n---\n",
    }
    call = ToolCall(id="1", tool_name="Agent", input={"subagent_type": "a"})
    assert usage(files, Transcript(messages=[Message(tool_calls=[call])]))[SKILL].uses == 1
    assert usage(files, Transcript())[SKILL].uses == 0
