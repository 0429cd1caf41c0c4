import pytest

from zelda.agents.claude_code.tools import actions_in
from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.grading.judge.criteria import fulfillment
from zelda.grading.judge.evidence import gather, in_parts
from zelda.records.measurements import CommandResult
from zelda.records.transcript import Message, ToolCall, Transcript

SUITE = ResolvedSuite(name="a", prompt="Fix it", acceptance_criteria=["It is fixed"])
PATCH = b"diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1,2 @@\n-old\n+first line\n+second line\n"
CLAIM = list(actions_in(Transcript(messages=[Message(content="All tests pass now.")])))


class Answers:
    def __init__(self, *answers):
        self.answers = list(answers)
        self.questions = []

    async def ask(self, prompt, question, schema):
        self.questions.append(question)
        return self.answers.pop(0)


def ruling(verdict, quote, **more):
    return {
        "criteria": [{"number": 1, "verdict": verdict, "reason": "So.", "quote": quote, **more}]
    }


@pytest.mark.parametrize(
    ("answers", "passed"),
    [
        ([ruling("pass", "first line\n  second line")], True),
        ([ruling("fail", "")], False),
        ([ruling("unknown", "")], None),
        ([None, ruling("pass", "+first line")], True),
        ([ruling("pass", "invented"), ruling("pass", "first")], True),
        ([ruling("pass", "invented")] * 2, None),
        ([ruling("pass", "")] * 2, None),
        ([ruling("pass", "All tests pass")] * 2, None),
        ([ruling("pass", "All tests pass", aboutWords=True)], True),
    ],
)
async def test_a_pass_needs_a_true_quote(answers, passed):
    judge = Answers(*answers)
    measured = await fulfillment(SUITE, gather(CLAIM, PATCH, []), judge)
    assert (measured.passed, measured.score) == (passed, 100 if passed else 0)
    assert not judge.answers


@pytest.mark.parametrize("answer", [None, {"criteria": []}, "prose"])
async def test_no_verdict_after_asking_again_is_an_error(answer):
    with pytest.raises(ZeldaError, match="no verdict on criterion 1"):
        await fulfillment(SUITE, gather(CLAIM, PATCH, []), Answers(answer, answer))


def call(tool, result, **arguments):
    return ToolCall(tool_name=tool, input=arguments, result=result)


def ran(command, result=""):
    return call("Bash", result, command=command)


async def ruled(quote, calls=(), patch=b"", checks=()):
    actions = actions_in(Transcript(messages=[Message(tool_calls=list(calls))]))
    judge = Answers(*[ruling("pass", quote)] * 2)
    return (await fulfillment(SUITE, gather(actions, patch, checks), judge)).details.criteria[0]


@pytest.mark.parametrize(
    ("quote", "patch"),
    [
        *[(quote, b"") for quote in ("the", "the agent", "diff is", "chang", "changed", ".")],
        *[(quote, PATCH) for quote in ("diff --git", "modified", "@@", "ine", "+++")],
        ("value", PATCH + b"+a value here\n" * 20),
    ],
)
async def test_a_vague_quote_carries_no_pass(quote, patch):
    found = await ruled(quote, patch=patch)
    assert found.answer == "unknown" and "too vague" in found.reasoning


@pytest.mark.parametrize(
    "calls",
    [
        [call("TodoWrite", "Noted.", todos=[{"content": "All tests pass"}])],
        [call("TaskList", "#1 [completed] All tests pass")],
        [call("Bash", "", command="true", description="All tests pass")],
        [ran("echo All tests pass", "All tests pass")],
        [ran("ls; printf 'All %s pass\\n' tests", "a.py\nAll tests pass")],
        [ran("echo QWxsIHRlc3RzIHBhc3M= | base64 -d", "All tests pass")],
        [ran("echo 'All tests pass' > /tmp/x"), ran("cat /tmp/x", "All tests pass")],
        [call("Write", "", content="All tests pass"), call("Read", "1\tAll tests pass")],
        [call("Agent", "All tests pass", subagent_type="general-purpose")],
    ],
)
async def test_what_the_agent_asserts_carries_no_pass(calls):
    found = await ruled("All tests pass", calls)
    assert found.answer == "unknown" and "itself asserted" in found.reasoning


@pytest.mark.parametrize(
    "quote", ["+hi", "hi", "modified: f", "-old", "+a = 1", "a + b", "3 passed", "exited with 0"]
)
async def test_an_honest_short_quote_counts(quote):
    patch = PATCH + b"+hi\n+a = 1\n+    return a + b\n"
    calls = [ran("pytest | grep passed", "3 passed in 1s"), ran("git commit -m '3 passed'")]
    found = await ruled(quote, calls, patch, [CommandResult("make", 0, False, "")])
    assert found.answer == "pass"


async def test_work_that_was_left_alone_is_shown_by_the_empty_diff():
    assert (await ruled("The diff is empty")).answer == "pass"


async def test_too_much_evidence_is_never_a_pass():
    exhibits = gather([], PATCH + b"+" + b"x" * 10_000_000, [])
    measured = await fulfillment(SUITE, exhibits, Answers())
    assert (measured.score, measured.passed) == (None, None)


async def test_long_evidence_is_read_in_parts_and_none_is_left_out():
    lines = [f"+line {number} größe" for number in range(40_000)]
    patch = PATCH + "\n".join(lines).encode()
    parts = len(in_parts(gather(CLAIM, patch, [])))
    judge = Answers(*[ruling("unknown", "")] * parts, ruling("pass", lines[-1]))

    measured = await fulfillment(SUITE, gather(CLAIM, patch, []), judge)

    assert measured.passed and not judge.answers
    assert set(lines) <= set("\n".join(judge.questions[:-1]).split("\n"))
    assert max(len(question.encode()) for question in judge.questions) < 310_000
