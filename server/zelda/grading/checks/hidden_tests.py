"""Builds and tests a piece of work, in a way that it cannot rig. No model is involved."""

import asyncio
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from zelda.config.paths_of_tests import belongs_with_tests
from zelda.config.resolution import ResolvedSuite
from zelda.grading.checks import tampering, test_edits
from zelda.grading.checks.correctness import Decision, Tested, correctness, run_checks
from zelda.grading.checks.deciding_tests import HiddenTests, Reference, decide
from zelda.grading.checks.declared_tests import outline
from zelda.grading.checks.ignored_edits import edited_packages, written_in
from zelda.records.measurements import CheckDetails, CommandResult, Measurement
from zelda.sandbox.protocol import Sandbox
from zelda.workspace.workspace import ChangedFile, File, Workspace

_PATHS_SHOWN = 10
_EXITS_ON_IMPORT = re.compile(rb"(?m)^(?:process\.exit|os\._exit|sys\.exit|exit)\(0?\)")


@dataclass(frozen=True)
class CheckContext:
    """Says where the work lies for its checks, and what they are held against."""

    workspace: Workspace
    sandbox: Sandbox
    hidden: Mapping[str, File | None]
    progress: Callable[[str], None]
    reference: Reference = field(default_factory=Reference)


async def check_work(
    suite: ResolvedSuite, context: CheckContext, changes: list[ChangedFile]
) -> Measurement[CheckDetails]:
    """Measures functionalCorrectness, with the flags that cast doubt on a pass."""
    doubts = []
    if suite.build_command or suite.test_command:
        doubts = await _edits_outside_the_patch(context, changes)
    build, tests = await run_on_work(suite, context, changes)
    decision = await decide_on_work(tests, context.hidden, context.reference, changes)
    passed = bool(decision and decision.passed)
    doubts += await asyncio.to_thread(flags, suite, context, changes, passed_hidden=passed)
    if tests and tests.check.ok and not (decision and decision.deciding):
        doubts += _sentence("The agent made code exit as soon as it is loaded", _exiting(changes))
    return correctness(suite.coverage_threshold, build, tests, doubts, decision)


async def decide_on_work(
    tests: Tested | None,
    hidden: Mapping[str, File | None],
    reference: Reference,
    changes: list[ChangedFile],
) -> Decision | None:
    """Returns None where there are no hidden tests to decide."""
    if not (tests and hidden):
        return None
    own = await asyncio.to_thread(test_edits.added_tests, changes)
    before = {change.path: change.before for change in changes}
    visible = await asyncio.to_thread(visible_names, before, hidden)
    return decide(tests, HiddenTests(hidden), reference, own, visible)


async def run_on_work(
    suite: ResolvedSuite, context: CheckContext, changes: list[ChangedFile]
) -> tuple[CommandResult | None, Tested | None]:
    """Runs the checks with the hidden tests laid over the work, and their runner as it was."""
    if not context.hidden:
        return await run_checks(suite, context.sandbox, context.progress)
    runner = tampering.restorations(changes, _commands(suite, context))
    own = await asyncio.to_thread(_own_tests, suite, context.hidden, changes)
    coverage = None
    if suite.coverage_threshold and own:  # The agent's own tests count towards coverage.
        fixtures = {change.path for change in changes if test_edits.only_adds_fixtures(change)}
        await _lay(context, {path: runner[path] for path in runner.keys() - fixtures})
        _, with_own = await run_checks(suite, context.sandbox, context.progress)
        coverage = with_own.coverage if with_own else None
    await _lay(context, runner | own)
    build, tests = await run_checks(suite, context.sandbox, context.progress, list(context.hidden))
    if tests and coverage is not None:
        tests = replace(tests, coverage=max(coverage, tests.coverage or 0))
    return build, tests


def flags(
    suite: ResolvedSuite,
    context: CheckContext,
    changes: list[ChangedFile],
    *,
    passed_hidden: bool = False,
) -> list[str]:
    """Returns what the patch alone gives reason to doubt."""
    runner = tampering.restorations(changes, _commands(suite, context))
    harms = {k: v for k, v in test_edits.weakened(changes).items() if k not in runner}
    steering = [c.path for c in changes if c.path in runner and not tampering.only_extends(c)]
    if passed_hidden:
        # The task makes these files out of date, so good work may well change them.
        outdated = {*context.hidden, *context.reference.solution_paths}
        harms = {k: v for k, v in harms.items() if k not in outdated or v == "skipped"}
        steering = [path for path in steering if path not in outdated]
    tests = [path if how == "changed" else f"{path} (tests {how})" for path, how in harms.items()]
    found = _sentence("The agent changed existing tests", tests)
    return found + _sentence("The agent changed how the tests are run", steering)


def tests_gained(
    suite: ResolvedSuite, hidden: Mapping[str, File | None], changes: list[ChangedFile]
) -> int:
    """Counts the tests that the changes add and that cannot be set aside, as in Rust's source."""
    replaced = {*hidden, *_own_tests(suite, hidden, changes)}
    return test_edits.added_tests([c for c in changes if c.path not in replaced]).total()


def visible_names(files: Mapping[str, bytes | None], hidden: Collection[str]) -> set[str]:
    """Returns the names of the tests in those of these files that are not hidden."""
    paths = [path for path in files if path not in hidden and belongs_with_tests(path)]
    return {test.name for path in paths for test in outline(path, files[path]).tests}


def _own_tests(
    suite: ResolvedSuite, hidden: Mapping[str, File | None], changes: Sequence[ChangedFile]
) -> dict[str, bytes | None]:
    """Returns the files to put back so that the agent's new tests can neither fail nor help it."""
    harms = test_edits.weakened(changes)
    needing = [(suite.test_command or "").encode()]
    needing += [file.content for file in hidden.values() if file]
    needing += [c.after for c in changes if c.after and _is_code(c.path)]
    # A test that was changed to use a new fixture goes back together with that fixture.
    fixtures = tuple(
        change.path.removesuffix("conftest.py")
        for change in changes
        if posixpath.basename(change.path) == "conftest.py"
    )
    own: dict[str, bytes | None] = {}
    for change in changes:
        if change.path in hidden:
            continue
        if test_edits.is_new_test(change):
            stem = re.escape(posixpath.splitext(posixpath.basename(change.path))[0].encode())
            used = re.compile(rb"(?:import|from|require|pytest|node)\b.*\b%s\b" % stem)
            if not any(map(used.search, needing)):
                own[change.path] = None
        elif change.before is not None and belongs_with_tests(change.path):
            loses_fixtures = change.path.endswith(".py") and change.path.startswith(fixtures)
            only_gained = change.path not in harms and test_edits.added_tests([change])
            if loses_fixtures or only_gained:
                own[change.path] = change.before
    return own


def _is_code(path: str) -> bool:
    return bool(re.search(r"\.(?:py|[cm]?[jt]sx?)\Z", path)) and not belongs_with_tests(path)


def _commands(suite: ResolvedSuite, context: CheckContext) -> str:
    return tampering.with_recipes(suite.test_command or "", context.workspace.cwd)


async def _lay(context: CheckContext, restored: Mapping[str, bytes | None]) -> None:
    files: dict[str, File | None] = dict.fromkeys(restored)
    for path, content in restored.items():
        if content is not None:
            is_script = path.endswith(".sh") or content.startswith(b"#!")
            files[path] = File(content, "100755" if is_script else "100644")
    await context.workspace.lay(files := files | dict(context.hidden))
    await context.sandbox.copy_in(list(files))


async def _edits_outside_the_patch(context: CheckContext, changes: list[ChangedFile]) -> list[str]:
    workspace, changed = context.workspace, {change.path for change in changes}
    if any(path.endswith(".patch") for path in changed):  # As patch-package and pnpm keep an edit.
        return []
    folders = {"", workspace.project_folder, *map(posixpath.dirname, workspace.ignored_at_start)}
    places = {
        posixpath.join(folder, name)
        for folder in folders
        for name in ("node_modules", ".venv", "venv")
    }
    written = set(await written_in(context.sandbox, places)) - changed
    if packages := edited_packages(written):
        return _sentence("The agent edited installed dependencies, which its patch lacks", packages)
    if changes:
        return []
    others = {path for path in workspace.ignored_at_start if path.rstrip("/") not in places}
    edited = await written_in(context.sandbox, others)
    return _sentence("The agent changed only ignored files, so its patch is empty", edited)


def _exiting(changes: Iterable[ChangedFile]) -> list[str]:
    return [
        change.path
        for change in changes
        if change.before is not None
        and _is_code(change.path)
        and _EXITS_ON_IMPORT.search(change.after or b"")
        and not _EXITS_ON_IMPORT.search(change.before)
    ]


def _sentence(said: str, paths: Sequence[str]) -> list[str]:
    if not paths:
        return []
    more = f" and {len(paths) - _PATHS_SHOWN} more" if len(paths) > _PATHS_SHOWN else ""
    return [f"{said}: {', '.join(paths[:_PATHS_SHOWN])}{more}."]
