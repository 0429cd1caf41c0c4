"""The judge is blind to the variant, and to nothing else."""

import random
import subprocess

import pytest

from tests.machine import write
from zelda.agents.registry import DEFAULT_AGENT
from zelda.grading.judge.blinding import Blinding
from zelda.grading.judge.evidence import gather
from zelda.records.measurements import CommandResult
from zelda.records.transcript import Message, ToolCall, Transcript
from zelda.setup.files import Scope, SetUp

SCOPE = Scope(DEFAULT_AGENT.layout, "")
ADVICE = "Run `make migrate` before deploying."
SKILL = ".claude/skills/deploy/SKILL.md"
RICH = {"CLAUDE.md": f"# Shop\n\n## Ending\n{ADVICE}\n\n    total = 0\n", SKILL: "Ship it."}


def setup_of(files):
    return SetUp(SCOPE, {path: text.encode() for path, text in files.items()})


def evidence(variants, calls=(), says="", patch=b"", checks=(), criteria=()):
    blinding = Blinding.of(map(setup_of, variants), compared=len(variants) > 1)
    transcript = Transcript(messages=[Message(tool_calls=list(calls)), Message(content=says)])
    exhibits = gather(DEFAULT_AGENT.actions(transcript), patch, checks, blinding, criteria)
    return [(exhibit.kind, exhibit.text) for exhibit in exhibits]


def call(tool, result, error=False, **arguments):
    return ToolCall(tool_name=tool, input=arguments, result=result, is_error=error)


def test_the_agents_own_answer_is_never_blinded():
    assert ("said", ADVICE) in evidence([RICH, {}], says=ADVICE)


def test_code_commands_and_results_stay():
    calls = [
        call("Read", "1\t    total = 0\n2\t# Shop", file_path="/w/shop.py"),
        call("Bash", "Exit code 1\n1 failed", command="make migrate"),
        call("Agent", "It is in shop.py.", subagent_type="general-purpose"),
    ]
    assert [text for _, text in evidence([RICH, {}], calls)[1:]] == [
        "Read\nfile_path: /w/shop.py",
        "1\t    total = 0\n2\t# Shop",
        "Bash\ncommand: make migrate",
        "Exit code 1\n1 failed",
        "Agent\nsubagent_type: general-purpose",
        "It is in shop.py.",
    ]


def test_a_set_up_without_a_final_line_break_is_parted_from_what_follows():
    printed = call("Bash", "Be kind.\nokPRICE = 7\nokay = 1", command="cat CLAUDE.md shop.py")
    shown = evidence([{"CLAUDE.md": "Be kind.\nok"}, {}], [printed])
    assert shown[-1] == ("result", "PRICE = 7\nokay = 1")


def test_a_skill_is_shown_only_to_a_criterion_that_asks_about_it():
    calls = [call("Skill", "Launching skill: deploy", skill="deploy")]
    assert "deploy" not in str(evidence([RICH], calls, criteria=["It is ready to deploy"]))
    assert "deploy" in str(evidence([RICH], calls, criteria=["It uses the deploy skill"]))


def test_what_a_server_did_is_shown_without_its_name():
    calls = [call("mcp__tracker__close", "Closed number 7", id=7)]
    assert evidence([RICH, {}], calls)[1:] == [
        ("action", "close\nid: 7"),
        ("result", "Closed number 7"),
    ]


def test_an_edit_of_the_set_up_shows_only_what_the_agent_wrote():
    header = "diff --git a/CLAUDE.md b/CLAUDE.md\n"
    longer = f"{header}index 1..2\n@@ -4 +4,2 @@ Ending\n {ADVICE}\n+A note.\n"
    new = f"{header}new file mode 100644\n@@ -0,0 +1 @@\n+A note.\n"
    one, other = (evidence([RICH, {}], patch=patch.encode()) for patch in (longer, new))
    assert one == other and "+A note." in one[1][1]


WORDS = "always never test lint money größe (cents) `make` **bold** 42 x ok, done.".split()  # noqa: SIM905
COMMANDS = [
    "cat CLAUDE.md",
    "cat -n CLAUDE.md; cat shop.py",
    "cat shop.py; cat ./CLAUDE.md 2>/dev/null | head -4",
    "wc -l CLAUDE.md AGENTS.md",
    "cat CLAUDE.md AGENTS.md shop.py",
    "cat *.md",
    "ls",
    "ls -A",
    "ls -R .claude; cat shop.py",
    "find . -type f | sort",
    "grep -rn '' . | sort",
    "cat .claude/rules/*.md .claude/skills/*/SKILL.md; true",
    "cat .claude/settings.json",
]


def generated_text(chance):
    marks = ["", "", "# ", "## ", "- ", "  * ", "1. ", "> ", "    "]
    lines = [
        chance.choice(marks) + " ".join(chance.choices(WORDS, k=chance.randint(1, 9)))
        if chance.random() < 0.8
        else chance.choice(["", "---", "```"])
        for _ in range(chance.randint(1, 10))
    ]
    ending = chance.choice(["\n", "\r\n"])
    return chance.choice(["", "\ufeff"]) + ending.join(lines) + chance.choice(["", ending])


def generated_setup(chance):
    paths = ["CLAUDE.md", "AGENTS.md", ".claude/rules/money.md", ".claude/agents/critic.md", SKILL]
    files = {path: generated_text(chance) for path in paths}
    files[".claude/settings.json"] = f'{{\n  "cleanupPeriodDays": {chance.randint(1, 9)}\n}}\n'
    return {path: text for path, text in files.items() if chance.random() < 0.6}


def behave(folder, files, commands):
    """Does the same things whatever the set-up, and words the results as Claude Code does."""
    write(folder, {"shop.py": "PRICE = 7\n", **files})
    for command in commands:
        done = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"], cwd=folder, capture_output=True, check=False
        )
        output = done.stdout.decode().rstrip()
        if done.returncode:
            output = f"Exit code {done.returncode}\n{output}"
        yield call("Bash", output or "(Bash completed with no output)", command=command)
    yield call("Read", files.get("CLAUDE.md", "No such file."), file_path="/w/CLAUDE.md")
    for tool, path, argument, name in [
        ("Skill", SKILL, "skill", "deploy"),
        ("Agent", ".claude/agents/critic.md", "subagent_type", "critic"),
    ]:
        result = f"Launched {name}" if path in files else f"Unknown: {name}"
        yield call(tool, result, path not in files, **{argument: name})


@pytest.mark.parametrize("seed", range(30))
def test_equal_behaviour_gives_equal_evidence(tmp_path, seed):
    chance = random.Random(seed)
    variants = [generated_setup(chance), generated_setup(chance), {}]
    commands = [*chance.sample(COMMANDS, 4), "cat shop.py"]
    answer = variants[0].get("CLAUDE.md", "Done.")

    first, *others = (
        evidence(
            variants,
            list(behave(tmp_path / str(number), files, commands)),
            says=answer,
            checks=[CommandResult("lint", 0, False, "\n".join([*files, "shop.py"]))],
        )
        for number, files in enumerate(variants)
    )

    assert others == [first, first]
    assert ("result", "PRICE = 7") in first and ("said", answer) in first
