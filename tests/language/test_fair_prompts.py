"""What hidden tests need of a prompt, found in real repositories without running anything."""

import asyncio

import pytest
import yaml

from tests.machine import LOCAL, commit_all, write
from zelda.commands.authoring.issue import write_issue
from zelda.commands.check import check
from zelda.git import Checkout
from zelda.language.fairness.find import find_needs
from zelda.language.fairness.needs import remember
from zelda.language.fairness.prompt import concerns, unmet, with_interface
from zelda.process import execute
from zelda.yamldoc.finding import edited

START = {
    "shop.py": "def total(prices):\n    return sum(prices)\n",
    "other.py": 'def send(strict):\n    raise OSError("no connection")\n',
    "tests/test_shop.py": "from shop import *\n\nassert total([1]) == 1\n",
}


def needs_of(folder, solution, start=START):
    commit_all(write(folder, start))
    commit_all(write(folder, solution), "Solve")
    hidden = [path for path in solution if "test" in path]
    return asyncio.run(find_needs(Checkout(folder, execute), "HEAD~", "HEAD", hidden))


def adding(code, test):
    return {"shop.py": START["shop.py"] + code, "tests/test_new.py": test}


def kinds(prompt, needs):
    return [one.kind for one in concerns(prompt, needs)]


@pytest.mark.parametrize(
    ("solution", "lines"),
    [
        (
            adding(
                "def net(\n    price,  # In cents.\n    rate=0,\n):\n    return 1\n", "net(2)\n"
            ),
            ["`def net(price, rate=0)` in `shop.py`"],
        ),
        (
            adding(
                'raise ValueError(f"Bad price {p}: it is below zero")\n', 'x(match="below zero")\n'
            ),
            ["the text `below zero`"],
        ),
        (
            {
                "shop.py": "def total(prices) -> Money:\n    return Money(sum(prices))\n",
                "tests/test_shop.py": "from shop import *\n\nassert total([1]).cents == 1\n",
            },
            ["`def total(prices) -> Money` in `shop.py`"],
        ),
        (
            {
                "src/tax.ts": "export const addTax = (net: number): number => net * 1.2;\r\n",
                "tax.test.ts": '\ufeffimport { addTax } from "./src/tax";\r\naddTax(1);\r\n',
            },
            [
                "the file `src/tax.ts`",
                "`export const addTax = (net: number): number` in `src/tax.ts`",
            ],
        ),
        (
            {
                "cart.go": "package c\n\ntype Cart struct {\n\tMaxItems int\n}\n",
                "cart_test.go": "package c\n\nvar _ = cart{MaxItems: 2}\n",
            },
            ["`MaxItems`, of `Cart`, in `cart.go`"],
        ),
    ],
)
def test_what_the_tests_take_from_the_solution_becomes_an_interface(tmp_path, solution, lines):
    needs = needs_of(tmp_path, solution)
    assert [need.line for need in unmet("Mend it.", needs)] == lines
    assert kinds("Mend it.", needs) == ["interface"]
    assert kinds(with_interface("Mend it.", needs), needs) == []


def test_what_an_agent_can_see_or_need_not_know_is_no_need(tmp_path):
    code = (
        "def _round_up(x):\n    # Cheap things stay cheap.\n    sub_total = send(strict=True)\n"
        '    raise OSError("No connection")\n'
    )
    test = (
        '# Calls _round_up()\ndef test_a():\n    """Cheap things stay cheap."""\n'
        '    sub_total = send(strict=1)\n    raises(match="no connection")\n'
    )
    assert needs_of(tmp_path, adding(code, test)).interface == []


def test_a_prompt_that_quotes_the_fix_is_told_from_one_that_names_the_fault(tmp_path):
    fixed = "def total(prices):\n    return math.fsum(p for p in prices if p >= floor)\n"
    needs = needs_of(tmp_path, {"shop.py": fixed, "tests/test_new.py": "total([])\n"})
    assert kinds("`total(prices)` is off by a cent, as `sum(prices)` rounds.", needs) == []
    assert kinds("Use math.fsum.", needs) == ["quote"]
    assert concerns("Keep those `if p>=floor`.", needs)[0].quoted.startswith("if p>=")


def test_a_prompt_must_speak_of_what_most_new_tests_check(tmp_path):
    tests = "def test_refunds_lower_it(): ...\ndef test_empty_basket_is_free(): ...\n"
    needs = needs_of(tmp_path, adding("x = 1\n", tests))
    assert kinds("Harden edge cases", needs) == ["behaviour"]
    assert kinds("A refund must count, even in an empty basket", needs) == []


def test_a_classs_new_constant_is_a_need(tmp_path):
    solution = adding("class Cart:\n    MOST_ITEMS = 5\n", 'patch(cart, "MOST_ITEMS", 2)\n')
    assert [need.subject for need in needs_of(tmp_path, solution).interface] == ["MOST_ITEMS"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_editor_warns_and_its_fix_adds_the_interface(tmp_path, newline):
    needs = needs_of(tmp_path, adding("def net(p):\n    return fsum(p)\n", "net(2)\n"))
    text = "prompt: |-\n  Call fsum().\n\nsolution: HEAD\nacceptanceCriteria: [Done]\n"
    file = tmp_path / "zelda/test-a.yaml"

    def findings(text):
        write(tmp_path, {"zelda.config.yaml": LOCAL, "zelda/test-a.yaml": text})
        found = (one.finding for one in check([file], tmp_path))
        return {one.code: one for one in found if one.code.startswith("PROMPT")}

    text = text.replace("\n", newline)
    assert findings(text) == {}
    remember(needs, tmp_path, {"solution": "HEAD"})
    found = findings(text)
    assert text[slice(*found["PROMPT_QUOTES_FIX"].span)] == "fsum"
    fixed = edited(text, found["PROMPT_INCOMPLETE"].fix.edits)
    assert list(findings(fixed)) == ["PROMPT_QUOTES_FIX"]
    assert yaml.safe_load(fixed)["prompt"] == with_interface("Call fsum().", needs)


def test_a_models_issue_is_held_to_the_same_checks(tmp_path):
    needs = needs_of(tmp_path, adding("def net(p):\n    return fsum(p)\n", "net(2)\n"))
    prompts, questions = iter(["Call fsum().", "Prices need a sum."]), []

    class Model:
        async def ask(self, prompt, question, schema):
            questions.append(question)
            return {"prompt": next(prompts), "acceptanceCriteria": ["It sums"]}

    issue = asyncio.run(write_issue("Fix", b"", needs, Model()))
    assert "quotes the solution's code: `fsum`" in questions[1]
    assert issue.prompt.startswith("Prices need") and "def net(p)" in issue.prompt
