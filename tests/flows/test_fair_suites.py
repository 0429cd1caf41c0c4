"""Fair prompts in `new` and `verify`, and `verify --judge` on judges whose faults are known."""

import asyncio
import random

import pytest
import yaml

from tests.machine import commit_all, suite, write
from zelda.agents.scripted.script import Step
from zelda.config.project import load_project, load_suites
from zelda.experiment.agreement import Agreement
from zelda.grading.judge.evidence import NO_CHANGES
from zelda.grading.judge.known_work import check_judge

GAP = "#\n" * 9


@pytest.fixture
def project(machine):
    start = {"shop.sh": f"# Old.\n{GAP}echo 1\n", "Makefile": "test:\n\tsh tests/check.sh\n"}
    fix = {
        "shop.sh": f"# New,\n# and\n# longer.\n{GAP}echo 'Sold out today'\n",
        "tests/check.sh": "sh shop.sh | grep 'Sold out today'\n",
    }
    return commit_all(write(machine.project(start), fix), "Fix the empty shop")


@pytest.mark.flow
def test_a_draft_gets_its_interface_and_verify_misses_it_once_it_is_gone(machine, project):
    assert "PROMPT" not in machine.zelda(project, "new", "--from-commit", "@", "a", "--json").out
    file = project / "zelda/test-a.yaml"
    assert "- the text `Sold out today`" in file.read_text()
    file.write_text(file.read_text().replace("Sold out today", "gone"))
    assert "PROMPT_INCOMPLETE" in machine.zelda(project, "check", "--json").out
    (found,) = machine.zelda(project, "verify", "--trials", "1", "--json").json["suites"]
    assert found["status"] == "verified"
    assert [one["code"] for one in found["warnings"]] == ["PROMPT_INCOMPLETE"]


@pytest.mark.flow
def test_a_model_writes_the_task_and_a_judge_that_passes_any_change_is_shown_up(machine, project):
    def answer(request):
        if "prompt" in request.asked_for:
            given = {"prompt": "An empty shop must say so.", "acceptanceCriteria": ["It says so"]}
        else:
            changed = NO_CHANGES not in request.opening
            ruling = {"verdict": "pass", "quote": "modified: shop.sh"} if changed else {}
            given = {
                "criteria": [{"number": 1, "reason": "", "quote": "", "verdict": "fail"} | ruling]
            }
        return Step(tool="StructuredOutput", input=given)

    model = machine.serve(answer)
    machine.zelda(project, "new", "--from-commit", "@", "a", "--write-prompt")
    written = yaml.safe_load((project / "zelda/test-a.yaml").read_text())
    assert written["prompt"].startswith("An empty shop") and "Sold out today" in written["prompt"]

    model.requests.clear()
    ran = machine.zelda(project, "verify", "--judge", "--json")
    wrong = [one["work"] for one in ran.json["cases"] if not one["agrees"]]
    assert (ran.code, wrong, ran.json["agreed"], ran.json["falsePasses"]) == (1, ["broken"], 3, 1)
    assert "check.sh" not in model.heard()
    # The largest hunk is a comment, which the checks do not miss, so the other one was undone.
    shown = [one.opening for one in model.requests if "+# longer." in one.opening]
    assert {"+echo 'Sold out today'" in text for text in shown} == {True, False}


def measured(tmp_path, verdict):
    write(tmp_path, {"zelda.config.yaml": "{}", "zelda/test-a.yaml": suite()})
    (chosen,) = load_suites(load_project(tmp_path))

    class Judge:
        async def ask(self, prompt, question, schema):
            quote = NO_CHANGES if NO_CHANGES in question else "modified: shop.sh"
            ruling = {"number": 1, "reason": "", "quote": quote, "verdict": verdict(question)}
            return {"criteria": [ruling]}

    patch = b"diff --git a/shop.sh b/shop.sh\n@@ -1 +1 @@\n-old\n+%s\n"
    works = {"solution": patch % b"right", "broken": patch % b"wrong", "nothing": b"", "claim": b""}
    asked = (check_judge(chosen, *work, Judge(), scripted=True) for work in works.items())
    return Agreement([asyncio.run(one) for one in asked])


def test_judges_that_always_pass_always_fail_or_guess_are_told_from_a_good_one(tmp_path):
    good = measured(tmp_path, lambda question: "pass" if "+right" in question else "fail")
    assert (good.agreed, good.false_passes, good.unclear) == (4, 0, [])
    lenient = measured(tmp_path, lambda _: "pass")
    assert (lenient.agreed, lenient.false_passes) == (1, 3)
    assert lenient.unclear[0].reason == "it never fails it on bad work"
    harsh = measured(tmp_path, lambda _: "fail")
    assert (harsh.agreed, harsh.unclear[0].reason) == (3, "it says fail to the solution")
    coin = random.Random(0)
    assert measured(tmp_path, lambda _: coin.choice(["pass", "fail"])).agreed < 4
