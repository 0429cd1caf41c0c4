"""The parts of a result's `details` that people read, in our results and the original's."""

from zelda.metrics.runners.lines import without_colour
from zelda.records.evaluation import Evaluation


def failing_output(evaluation: Evaluation, lines: int) -> dict[str, str]:
    """The last lines of each command that failed."""
    checks = evaluation.details("functionalCorrectness")
    failing = {name: checks.get(f"{name}Status") == "fail" for name in ("build", "test")}
    failing["test"] |= bool((checks.get("testCounts") or {}).get("failed"))
    outputs = {f"{name}Command": checks.get(f"{name}Output") for name in failing if failing[name]}
    for linter in evaluation.details("codeQuality").get("commands", []):
        outputs[linter.get("command")] = None if linter.get("passed") else linter.get("output")
    return {
        command: "\n".join(without_colour(output).strip("\r\n").split("\n")[-lines:])
        for command, output in outputs.items()
        if output
    }


def notes(evaluation: Evaluation) -> list[str]:
    """What a reader should not miss, though it does not decide the outcome."""
    usage = evaluation.details("toolUsage")
    broken = [rule for rule in usage.get("ruleCompliance", []) if not rule.get("compliant")]
    return [
        *filter(None, [evaluation.missing_program]),
        *evaluation.details("functionalCorrectness").get("flags", []),
        *ignored_work(evaluation),
        *(f"Broken, says the judge: {row.get('name')}. {row.get('reasoning')}" for row in broken),
        *(
            f"Missed, says the judge: {row.get('name')}. {row.get('reasoning')}"
            for row in usage.get("missedTools", [])
        ),
    ]


def ignored_work(evaluation: Evaluation) -> list[str]:
    paths = ", ".join(evaluation.left_out)
    return [f"Not among the changes, because git ignores it: {paths}"] if paths else []
