"""Run a suite's checks as an evaluation would, with known changes in place of an agent's."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from zelda.analysis.verification import Attempt, Result
from zelda.cleanup import sure_cleanup
from zelda.config.models import Backend
from zelda.config.resolution import ResolvedSuite
from zelda.metrics.bench import Bench, check_work
from zelda.metrics.checks import set_up
from zelda.metrics.correctness import stored_checks
from zelda.metrics.runners.lines import without_colour
from zelda.records.evaluation import Measurement
from zelda.sandbox.protocol import Sandbox
from zelda.sandbox.sandboxes import Sandboxes
from zelda.workspace.places import remove_tree
from zelda.workspace.workspace import File, Seed, Workspace

_LINES_SHOWN = 25
_RESULTS: dict[bool | None, Result] = {True: "passed", False: "failed", None: "unmeasured"}


@dataclass(frozen=True)
class Rehearsal:
    suite: ResolvedSuite
    backend: Backend
    sandboxes: Sandboxes
    workspace: Workspace
    seed: Seed
    hidden: Mapping[str, File | None]

    async def attempt(
        self, work: Mapping[str, File | None], progress: Callable[[str], None]
    ) -> Attempt:
        """Each starts afresh, so that what one leaves behind cannot decide the next."""
        workspace = self.workspace
        async with sure_cleanup() as cleanup:
            sandbox = await self.sandboxes.open(self.suite, self.backend, workspace, progress)
            cleanup.push_async_callback(workspace.remove)
            cleanup.push_async_callback(sandbox.stop)
            await workspace.create(self.seed)
            await sandbox.start()
            await self._set_up(sandbox, progress)
            await sandbox.copy_out()
            await workspace.mark_baseline()
            if work:
                await workspace.lay(work)
                await sandbox.copy_in(list(work))
                await workspace.diff()
            bench = Bench(workspace, sandbox, self.hidden, progress)
            return _attempt(await check_work(self.suite, bench, await workspace.changes()))

    async def _set_up(self, sandbox: Sandbox, progress: Callable[[str], None]) -> None:
        """Every attempt has the same path, so even a virtual environment survives a copy.

        Copied without a thread, which a cancel could not stop from writing after the clean-up.
        """
        root, kept = self.workspace.root, self.seed.folder / "prepared"
        if kept.exists():
            remove_tree(root)
            shutil.copytree(kept, root, symlinks=True)
            return
        await set_up(sandbox, self.suite, progress)
        if self.suite.setup_command and await sandbox.is_only_files():
            try:
                shutil.copytree(root, kept, symlinks=True)
            except OSError:  # Such as for a socket. The command then runs each time.
                remove_tree(kept)


def _attempt(measurement: Measurement) -> Attempt:
    checks = stored_checks(measurement)
    deciding = next((check for check in checks if not check.ok), checks[-1])
    lines = without_colour(deciding.output).rstrip().splitlines()[-_LINES_SHOWN:]
    output = "\n".join(line[:500] for line in lines).strip("\n")
    return Attempt(_RESULTS[measurement.passed], measurement.reasoning or "", output)
