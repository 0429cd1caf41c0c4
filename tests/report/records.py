"""Made-up results, stored as a worker stores them."""

import difflib
import random
from datetime import UTC, datetime, timedelta

from tests.records import changed
from zelda.config.models import RunFile
from zelda.records.evaluation import Evaluation, EvaluationSpec, Failure, Provenance, SuiteSummary
from zelda.records.transcript import Message, ToolCall, Transcript
from zelda.runs.plan import Plan
from zelda.runs.status import read_run

HOSTILE = (
    "</pre></title></style></svg>\"'><script>window.hacked=1</script><img src=//x.invalid/a "
    "onerror=window.hacked=1> [a](javascript:b) | **b** {{ 7*7 }} ]]> &amp;\x00\x1b\uffff\n# h\n```"
)
START = datetime(2026, 1, 15, 9, 30, tzinfo=UTC)
OUTAGE = Failure(
    code="API_UNAVAILABLE", message="The API stayed overloaded", user_message="Resume the run."
)


def provenance(pieces):
    return Provenance(
        suite={},
        snapshot="s",
        workspace_tree="w",
        repository_name="shop",
        project_folder="",
        commit="4f1c9a07be" * 4,
        branch="shorter-rules",
        pieces=pieces,
        models=["made-up-model"],
        zelda_version="0",
    )


def evaluation(suite="basket", verdict="passed", trial=1, criterion="Totals are right", **fields):
    done = verdict in ("passed", "failed", "ungraded")
    ruling = {"passed": "pass", "failed": "fail"}.get(verdict, "unknown")
    reason = "The diff rounds once, on the total." if ruling == "pass" else "Each line is rounded."
    rows = [
        {
            "criterion": criterion,
            "verdict": ruling,
            "reasoning": reason,
            "quote": "round(total, 2)",
        },
        {"criterion": "No test was weakened", "verdict": "pass", "reasoning": "No test changed."},
    ]
    failed = verdict == "failed"
    metrics = {
        "functionalCorrectness": {
            "metric": "functionalCorrectness",
            "score": 92 if failed else 100,
            "passed": not failed,
            "reasoning": f"{12 - failed} of 12 tests passed.",
            "details": {
                "testStatus": "fail" if failed else "pass",
                "testOutput": "assert 9.99 == 10",
            },
        },
        "requirementFulfillment": {
            "metric": "requirementFulfillment",
            "score": 100 if ruling == "pass" else 50,
            "reasoning": f"{1 + (ruling == 'pass')} of 2 criteria passed.",
            "details": {"criteria": rows},
        },
    }
    known = {
        "format_version": 1,
        "id": "",
        "timestamp": START.isoformat(),
        "test_suite": SuiteSummary(name=suite, prompt=f"Fix the open bug in {suite}."),
        "trial": trial,
        "status": "done" if done else verdict,
        "outcome": verdict if done else None,
        "error": OUTAGE if verdict == "error" else None,
        "metrics": metrics if done else {},
        "cost_usd": 0.25,
        "session_cost_usd": 0.25,
        "duration_ms": 60_000,
        "turn_count": 10,
    }
    return Evaluation(**known | fields)


def trials(suite, passed, n, **fields):
    return [
        evaluation(suite, "passed" if i < passed else "failed", i + 1, **fields) for i in range(n)
    ]


def store(results, evaluations, missing=(), **about):
    """Gives the run. The evaluations' ids are e0, e1 and so on."""
    ids = [f"e{number}" for number in range(len(evaluations))]
    for id, one in zip(ids, evaluations, strict=True):
        results.path(id).mkdir(parents=True)
        (results.path(id) / "result.json").write_text(changed(one, id=id).model_dump_json())
    folder = results.run("RUN-20260115-001")
    folder.path.mkdir(parents=True)
    tasks = [{"task_id": id} for id in (*ids, *missing)]
    created = "2026-01-15T09:30:00Z"
    folder.save(RunFile(id=folder.id, created_at=created, status="completed", tasks=tasks, **about))
    return read_run(results, folder.id)


def patch(path, old, new):
    lines = difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return "\n".join([f"diff --git a/{path} b/{path}", *lines, ""]).encode()


def shop(results, variants):
    """Six suites by five trials. `variants` gives each one's passes, suite by suite."""
    dice, free, made = random.Random(1), [0.0] * 4, []
    suites = {
        "basket-rounding": "Totals are rounded once, at the end",
        "coupon-expiry": "Dates are compared in UTC",
        "csv-export": "The export streams its rows",
        "order-migration": "The migration can be reversed",
        "rate-limit": "The limit is read from the settings",
        "search-paging": "The last page is not empty",
    }
    for trial in range(1, 6):
        for place, (suite, criterion) in enumerate(suites.items()):
            for variant, passes in variants.items():
                verdict = "passed" if (trial * 2 + place) % 5 < passes[place] else "failed"
                if variant == "working-tree":
                    verdict = {(4, 2): "error", (2, 4): "ungraded"}.get((trial, place), verdict)
                seconds, start = dice.uniform(50, 90 + 35 * place), min(free)
                free[free.index(start)] += seconds + 3
                pieces = {"CLAUDE.md#Testing": str(variant.startswith("ref:"))}
                pieces |= dict.fromkeys([".claude/rules/money.md", "CLAUDE.md#Style"], "same")
                pieces.pop(variant.removeprefix("without:"), None)
                fields = {
                    "variant": variant,
                    "started_at": (START + timedelta(seconds=start)).isoformat(),
                    "duration_ms": int(seconds * 1000),
                    "cost_usd": seconds / 400,
                    "turn_count": int(seconds / 9),
                    "execution_backend": "container",
                    "provenance": provenance(pieces),
                }
                made.append(evaluation(suite, verdict, trial, criterion, **fields))
    run = store(results, made, summary="Made-up data: say in CLAUDE.md how to run the tests")
    call = ToolCall(tool_name="Bash", input={"command": "pytest -q"}, result="1 failed, 11 passed")
    said = [
        Message(content="I'll run the tests first.", tool_calls=[call]),
        Message(content="Done."),
    ]
    old = ["def total(lines):", "    return sum(round(line.price, 2) for line in lines)"]
    new = [old[0], "    total = sum(line.price for line in lines)", "    return round(total, 2)"]
    for one in run.evaluations:
        folder = results.path(one.id)
        (folder / "transcript.json").write_text(Transcript(messages=said).model_dump_json())
        (folder / "changes.patch").write_bytes(patch("shop/basket.py", old, new))
    return run


def hostile(results):
    """A run with HOSTILE in every text that a user, an agent or the judge supplies."""
    text, line = HOSTILE, HOSTILE.split("\x00")[0]
    row = {"criterion": text, "reasoning": text, "quote": text, "name": text}
    details = {
        "requirementFulfillment": {"criteria": [row | {"verdict": v} for v in ("fail", line)]},
        "functionalCorrectness": {"testStatus": "fail", "testOutput": text, "flags": [text]},
        "codeQuality": {"commands": [{"command": text, "output": text}]},
        "toolUsage": {"ruleCompliance": [row], "missedTools": [row]},
        text: {},
    }
    metrics = {
        name: {"metric": name, "score": None, "reasoning": text, "details": found}
        for name, found in details.items()
    }
    made = []
    for variant in ("working-tree", f"ref:{text}", f"without:{text}"):
        origin = provenance({text: variant})
        fields = {
            "variant": variant,
            "started_at": START.isoformat(),
            "test_suite": SuiteSummary(name=text, prompt=text),
            "provenance": changed(
                origin, commit=text, branch=text, models=[text], claude_code_version=text
            ),
        }
        failure = Failure(code=text, message=text, user_message=text)
        made += [
            evaluation(
                text, "passed" if "ref" in variant[:3] else "failed", metrics=metrics, **fields
            ),
            evaluation(text, "error", 2, error=failure, **fields),
            evaluation(text, "cancelled", 3, skipped=text, **fields | {"started_at": text}),
        ]
    run = store(results, made, ["<img src=x>", line], summary=line, phase=line, agent_role=line)
    call = ToolCall(tool_name=text, input={"command": text, text: [text]}, result=text)
    message = Message(role=text, content=text, tool_calls=[call])
    results.save_transcript("e0", Transcript(messages=[message]))
    results.save_patch("e0", patch("<img src=x>", [text], [line]))
    return run


def timed(variant, factor=1.0, *, suites=("a", "b"), n=5, passed=None, cost=None, **fields):
    """Gives trials whose time and cost are `factor` times the usual, give or take 20%."""
    made = []
    for place, suite in enumerate(suites, 1):
        for number, one in enumerate(trials(suite, n if passed is None else passed, n, **fields)):
            size = place * (0.8 + 0.1 * (number % 5))
            usd = 0.3 * size * (cost or factor)
            spent = {"session_duration_ms": int(120_000 * size * factor), "session_cost_usd": usd}
            made.append(changed(one, variant=variant, cost_usd=usd, **spent))
    return made


def resumable(run):
    """Gives a run the plan that lets trials be added to it."""
    cell = {name: getattr(run.evaluations[0], name) for name in EvaluationSpec.model_fields}
    run.folder.plan.write_text(Plan(cells=[EvaluationSpec(**cell)]).model_dump_json())
    return run
