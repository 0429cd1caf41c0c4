"""The script obeys one marked section, so each experiment has a known right answer."""

import json

import pytest

from tests.machine import DONE, bash, commit_all, tested_by, write

pytestmark = pytest.mark.flow
PLAIN = "# Shop\n## Style\nBe brief.\n"
MARKED = f"{PLAIN}## Build\nMARK_OBEY: make the file.\n"
SKILL = "---\nname: {0}\ndescription: {1}\n---\nText.\n"


def shop(machine, files, intercept=lambda request: None):
    model = machine.serve(
        intercept, cases=[{"when": "MARK_OBEY", "agent": [bash("touch made"), DONE]}]
    )
    return machine.project(
        {"zelda/test-a.yaml": tested_by("test -f made -a -f code"), **files}
    ), model


@pytest.mark.parametrize(
    ("old", "new", "verdict", "code"), [(PLAIN, MARKED, "better", 0), (MARKED, PLAIN, "worse", 1)]
)
def test_an_edit_gets_its_verdict_on_the_same_code(machine, old, new, verdict, code):
    project, _ = shop(machine, {"CLAUDE.md": old})
    write(project, {"CLAUDE.md": new, "code": "only in the working tree"})

    ran = machine.zelda(
        project, "run", "--against", "HEAD", "--trials", 4, "--fail-if-worse", "--json"
    )

    (comparison,) = ran.json["comparisons"]
    assert (ran.code, comparison["verdict"], comparison["baseline"]) == (code, verdict, "ref:HEAD")
    assert (comparison["p"], comparison["alpha"]) == (pytest.approx(2 / 70), 0.03)
    assert list(comparison["pieces"]) == ["CLAUDE.md#Build"] and comparison["warnings"] == []
    assert abs(comparison["turns"]["difference"]) == 1
    shown = machine.zelda(project, "show").out
    advice, sign = {"better": ("Keep", "+"), "worse": ("Revert", "-")}[verdict]
    assert shown.startswith((f"{advice} this edit", "A trade-off", "Undecided"))
    assert f"{sign}MARK_OBEY: make the file." in shown and "only in the working" not in shown
    assert "alpha" not in shown and "alpha" in machine.zelda(project, "show", "--statistics").out


def test_too_few_trials_say_so_before_and_after_and_more_settle_it(machine):
    project, _ = shop(machine, {"CLAUDE.md": MARKED, "code": ""})

    ran = machine.zelda(project, "run", "--against", "none", "--trials", 3)
    assert "could not reach a verdict" in ran.err
    assert "may pass more often" in " ".join(ran.out.split())

    (comparison,) = machine.zelda(project, "resume", "--trials", 3, "--json").json["comparisons"]
    assert (comparison["verdict"], comparison["alpha"], comparison["n"]) == ("better", 0.003, 6)


def test_identical_set_ups_are_refused_and_the_default_finds_a_large_effect(machine):
    project, model = shop(machine, {"CLAUDE.md": "@docs/more.md", "docs/more.md": PLAIN})
    write(project, {"code": "", "CLAUDE.local.md": "Mine."})

    ran = machine.zelda(project, "run", "--against", "HEAD", "--json")
    assert (ran.code, ran.json["error"]["code"]) == (2, "SETUPS_IDENTICAL")

    mistyped = machine.zelda(project, "run", "--against", "none", "--fail-on", "expect:uv")
    assert mistyped.code == 2 and "no such expectation" in mistyped.err

    gated = ("--if-changed", "--fail-if-worse", "--junit", "out/z.xml", "--markdown", "out/z.md")
    ran = machine.zelda(project, "run", "--against", "HEAD", *gated, "--json")
    assert (ran.code, ran.json["unchanged"], ran.json["evaluations"]) == (0, True, [])
    assert 'tests="0"' in (project / "out/z.xml").read_text()
    assert "Nothing was run" in (project / "out/z.md").read_text()

    write(project, {"docs/more.md": MARKED})
    plan = machine.zelda(project, "run", "--against", "HEAD", *gated, "--dry-run", "--json").json
    assert [row["trials"] for row in plan["suites"]] == [20, 20] and not model.requests


def test_an_outage_on_one_side_gives_no_verdict(machine):
    project, _ = shop(
        machine,
        {"CLAUDE.md": MARKED, "code": ""},
        lambda r: None if "MARK_OBEY" in r.opening else 500,
    )
    machine.env["CLAUDE_CODE_MAX_RETRIES"] = "0"

    ran = machine.zelda(project, "run", "--against", "none", "--trials", 4, "--json")

    (comparison,) = ran.json["comparisons"]
    assert (ran.code, comparison["verdict"], comparison["errors"]) == (2, "inconclusive", 4)


def test_ablate_names_the_marked_section_and_no_other(machine):
    skill = ".claude/skills/deploy/SKILL.md"
    project, _ = shop(
        machine, {"CLAUDE.md": MARKED, "code": "", skill: SKILL.format("deploy", "Ship it")}
    )

    ran = machine.zelda(project, "ablate", "--trials", 5, "--markdown", "s.md", "--json")

    effects = {row["piece"]: row["effect"] for row in ran.json["comparisons"]}
    assert effects == {
        "CLAUDE.md#Build": "helps",
        "CLAUDE.md#Style": "too few trials",
        skill: "untested",
    }
    assert all(row["tokens"] for row in ran.json["comparisons"])
    assert [row["piece"] for row in ran.json["coverage"] if row["untouched"]] == [skill]
    machine.zelda(project, "report", "-o", "r.html")
    for text in [(project / name).read_text() for name in ("s.md", "r.html")] + [
        machine.zelda(project, "show", "--coverage").out
    ]:
        assert "untested" in text and "never touched" in text

    narrowed = machine.zelda(project, "ablate", "--piece", "Build", "--dry-run", "--json").json
    assert [row["variant"] for row in narrowed["suites"]] == [
        "working-tree",
        "without:CLAUDE.md#Build",
    ]
    assert (
        machine.zelda(project, "ablate", "--piece", "x", "--json").json["error"]["code"]
        == "PIECE_NOT_FOUND"
    )


def test_two_runs_compare_with_a_warning_about_their_code(machine):
    project, _ = shop(machine, {"CLAUDE.md": PLAIN, "code": ""})
    first = machine.zelda(project, "run", "--trials", 4, "--json").json["id"]
    commit_all(write(project, {"CLAUDE.md": MARKED, "code": "new"}))
    machine.zelda(project, "run", "--trials", 4)

    (comparison,) = machine.zelda(project, "compare", first, "latest", "--json").json["comparisons"]

    assert (comparison["verdict"], comparison["warnings"]) == ("better", ["The code differed too."])
    assert (
        machine.zelda(project, "compare", first, first, "--json").json["error"]["code"]
        == "NOT_COMPARABLE"
    )


def test_preview_needs_no_key_and_exposes_what_is_broken(machine):
    project = machine.project(
        {
            "zelda/test-a.yaml": tested_by("false"),
            "CLAUDE.md": f"{PLAIN}See @docs/gone.md and ask @someone\n",
            "src/CLAUDE.md": "Later.",
            ".claude/rules/py.md": "---\npaths: ['*.py']\n---\nLater.",
            ".claude/skills/good/SKILL.md": SKILL.format("good", "Fine"),
            ".claude/skills/bad/SKILL.md": SKILL.format("bad", "Fine\nstray words"),
            ".mcp.json": json.dumps({"mcpServers": {"tickets": {"command": "/no/such/server"}}}),
        }
    )

    ran = machine.zelda(project, "preview", "a", "--json")

    rows = {row["piece"]: row["loaded"] or row["later"] for row in ran.json["pieces"]}
    assert rows["CLAUDE.md#Style"] is rows[".claude/skills/good/SKILL.md"] is True
    assert (rows["src/CLAUDE.md"], rows[".claude/rules/py.md"]) == (
        "on working in src",
        "on reading *.py",
    )
    assert ran.code == 1 and not (project / ".zelda/runs").exists()
    for problem, word in zip(
        ran.json["problems"], ["docs/gone.md", "bad/SKILL.md", "tickets"], strict=True
    ):
        assert word in problem


def test_what_makes_a_comparison_empty_is_said_and_passes_no_gate(machine):
    files = {"zelda/test-a.yaml": tested_by("no-such-runner"), "CLAUDE.md": "Old."}
    edits = {"CLAUDE.md": "See @docs/missing.md", ".claude/agents/a.md": "No front matter."}
    project = write(machine.project(files), edits)
    compare = ["run", "--against", "HEAD", "--trials", 1, "--fail-if-worse"]
    assert machine.zelda(project, *compare, "--junit", "refused.xml").code == 2
    assert not (project / "refused.xml").exists()
    machine.serve()

    skipped = machine.zelda(project, *compare, "--budget", 0)
    assert skipped.code == 1 and "Nothing was compared" in skipped.err
    assert "docs/missing.md" in skipped.err and "a.md has no description" in skipped.err

    ran = machine.zelda(project, *compare)
    assert ran.err.count("exited with 127") == ran.out.count("`zelda verify a`") == 1
    assert "Next: See why a #1 failed." in ran.out and "--trials" not in ran.out
    listed = machine.zelda(project, "list", "latest", "--json").json["evaluations"]
    assert len(listed) == 2 and all(e["id"] in ran.out for e in listed)
    assert "a #1 (ref:HEAD) failed" in machine.zelda(project, "show", "--transcript").out


def test_no_set_up_is_answered_by_the_same_model_and_sees_no_earlier_report(machine):
    settings = json.dumps({"model": "claude-sonnet-4-6", "effortLevel": "low"})
    project, model = shop(machine, {"CLAUDE.md": PLAIN, ".claude/settings.json": settings})
    write(project, {"zelda/test-a.yaml": tested_by("test ! -e zelda.xml")})
    machine.zelda(project, "run", "--junit", "zelda.xml")
    assert (project / "zelda.xml").exists()

    ran = machine.zelda(project, "run", "--against", "none", "--trials", 1, "--json")

    (comparison,) = ran.json["comparisons"]
    assert (comparison["passed"], comparison["baselinePassed"]) == (1, 1)
    asked = [request.body for request in model.requests if request.role == "agent"]
    assert {(body["model"], body["output_config"]["effort"]) for body in asked} == {
        ("claude-sonnet-4-6", "low")
    }
