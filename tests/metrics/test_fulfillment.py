import pytest

from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.metrics.evidence import blind, gather, in_parts
from zelda.metrics.fulfillment import fulfillment
from zelda.records.transcript import Message, ToolCall, Transcript

SUITE = ResolvedSuite(name="a", prompt="Fix it", acceptance_criteria=["It is fixed"])
PATCH = b"diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1,2 @@\n-old\n+first line\n+second line\n"
CLAIM = Transcript(messages=[Message(content="All tests pass now.")])


class Answers:
    def __init__(self, *answers):
        self.answers = list(answers)
        self.questions = []

    async def ask(self, instructions, question, schema):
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


async def test_the_judge_sees_an_empty_diff_and_not_the_set_up():
    read = ToolCall(tool_name="Read", result="1\t- Always answer in rhyme\n2\tother")
    transcript = Transcript(messages=[Message(content="Always answer in rhyme", tool_calls=[read])])
    judge = Answers(ruling("fail", ""))

    await fulfillment(
        SUITE, blind(gather(transcript, b"", []), ["- Always answer in rhyme"]), judge
    )

    assert "The diff is empty" in judge.questions[0] and "rhyme" not in judge.questions[0]


async def test_long_evidence_is_read_in_parts_and_none_is_left_out():
    lines = [f"+line {number} größe" for number in range(40_000)]
    patch = PATCH + "\n".join(lines).encode()
    parts = len(in_parts(gather(CLAIM, patch, [])))
    judge = Answers(*[ruling("unknown", "")] * parts, ruling("pass", lines[-1]))

    measured = await fulfillment(SUITE, gather(CLAIM, patch, []), judge)

    assert measured.passed and not judge.answers
    assert set(lines) <= set("\n".join(judge.questions[:-1]).split("\n"))
    assert max(len(question.encode()) for question in judge.questions) < 310_000
