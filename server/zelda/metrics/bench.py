"""Build and test a piece of work, in a way that it cannot rig. No model is involved."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from zelda.config.resolution import ResolvedSuite
from zelda.metrics import tampering
from zelda.metrics.correctness import correctness, run_checks
from zelda.records.evaluation import Measurement
from zelda.sandbox.protocol import Sandbox
from zelda.workspace.workspace import Changed, File, Workspace


@dataclass(frozen=True)
class Bench:
    """Where the work lies for its checks."""

    workspace: Workspace
    sandbox: Sandbox
    hidden: Mapping[str, File | None]
    progress: Callable[[str], None]


async def check_work(suite: ResolvedSuite, bench: Bench, changes: list[Changed]) -> Measurement:
    """Build and test, with the hidden tests laid over the work and their runner as it was."""
    if bench.hidden:
        restored = tampering.restorations(changes, suite.test_command or "")
        files = {
            path: None
            if content is None
            else File(content, "100755" if path.endswith(".sh") else "100644")
            for path, content in restored.items()
        }
        await bench.workspace.lay(files := files | dict(bench.hidden))
        await bench.sandbox.copy_in(list(files))
    build, tests = await run_checks(suite, bench.sandbox, bench.progress)
    measurement = correctness(suite.coverage_threshold, build, tests)
    return measurement.with_(details=measurement.details | {"flags": flags(suite, changes)})


def flags(suite: ResolvedSuite, changes: list[Changed]) -> list[str]:
    runner = tampering.restorations(changes, suite.test_command or "")
    tests = [path for path in tampering.changed_tests(changes) if path not in runner]
    kinds = {"existing tests": tests, "how the tests are run": list(runner)}
    return [
        f"The agent changed {kind}: {', '.join(paths)}" for kind, paths in kinds.items() if paths
    ]
