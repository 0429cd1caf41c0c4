"""Write a new suite: a blank one, or a draft from a commit."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from zelda.config.discovery import SUITE_SUFFIXES
from zelda.config.narrowing import PYTEST_FILE, narrowed
from zelda.config.project import Project
from zelda.config.toolchain import Toolchain, detect_toolchain, in_an_image, pytest_toolchain
from zelda.errors import Code, ZeldaError
from zelda.git import Checkout
from zelda.operations.suite_text import suite_text
from zelda.process import Executor
from zelda.workspace.fixes import Fix, read_fix, repository

NO_PROMPT = "Describe the task here, as you would to Claude Code."
_REVIEW = """\
REVIEW the prompt and the criteria: they come from the commit's message.
Say what is wrong and not how it was mended, and name whatever the hidden tests call."""


@dataclass(frozen=True)
class Draft:
    name: str
    file: Path
    warnings: list[ZeldaError]


def blank_suite(project: Project, name: str) -> Draft:
    name = _checked_name(name)
    toolchain = _for_project(project, detect_toolchain(project.root))
    task = {"prompt": NO_PROMPT, "acceptanceCriteria": ["Say what must be true of the work"]}
    text = suite_text(
        ("REVIEW the prompt and the criteria: they are placeholders.", task),
        *_checks(project, toolchain),
    )
    return Draft(name, _create(project, name, text), [])


async def suite_from_commit(
    project: Project, ref: str, name: str | None, execute: Executor
) -> Draft:
    name = None if name is None else _checked_name(name)
    checkout, folder = await repository(project, execute)
    fix = await _find_fix(checkout, folder, ref)
    # hiddenTests reads a backslash as a separator, and YAML holds nothing but Unicode.
    unnamed = [path for path in fix.tests if re.search(r"[\\\ud800-\udfff]", path)]
    fix = replace(fix, tests=[path for path in fix.tests if path not in unnamed])
    toolchain = _for_project(project, await _toolchain_then(checkout, folder, fix))
    criteria = [f"The work achieves this: {fix.subject}"] * bool(fix.subject)
    criteria.append("The work changes nothing that the task does not call for")
    text = suite_text(
        (_REVIEW, {"prompt": fix.task or NO_PROMPT, "acceptanceCriteria": criteria}),
        (
            "The agent starts from ref, and sees neither the solution nor its tests.",
            {"ref": fix.commit.parent, "solution": fix.commit.id, "hiddenTests": fix.tests},
        ),
        *_checks(project, toolchain),
    )
    name = name or _name_for(fix)
    return Draft(name, _create(project, name, text), _warnings(fix, toolchain, unnamed))


async def _find_fix(checkout: Checkout, folder: str, ref: str) -> Fix:
    if not (id := await checkout.resolve(ref)):
        raise ZeldaError(
            Code.REF_NOT_FOUND,
            f"No commit, branch or tag '{ref}' in {checkout.root}",
            "Correct it, or fetch it. `zelda new --suggest` lists promising commits.",
        )
    fix = read_fix(await checkout.commit(id), folder)
    if fix.commit.parent is None:
        raise ZeldaError(
            Code.COMMIT_WITHOUT_PARENT,
            f"{id[:10]} has no parent, so there is no code for the agent to start from",
            "Choose a later commit. In a shallow clone, run `git fetch --unshallow` first.",
        )
    if not fix.code:
        what = "only tests" if fix.commit.files else "no file"
        raise ZeldaError(
            Code.COMMIT_WITHOUT_CODE,
            f"{id[:10]} changes {what}, so it leaves the agent nothing to do",
            "Choose a commit that changes code and its tests: see `zelda new --suggest`.",
        )
    return fix


async def _toolchain_then(checkout: Checkout, folder: str, fix: Fix) -> Toolchain:
    """That of the code which the agent gets: today's lock file or runner may not be in it."""
    assert fix.commit.parent
    with tempfile.TemporaryDirectory(prefix="zelda-") as scratch:
        files = Path(scratch, "files")
        files.mkdir()
        await checkout.export(fix.commit.parent, files, Path(scratch, "index"))
        (files / ".git").mkdir()  # The search for a lock file goes up as far as this.
        root = files / folder
        toolchain = detect_toolchain(root)
        if not toolchain.test_command and any(map(PYTEST_FILE.search, fix.tests)):
            toolchain = pytest_toolchain(root)
        command = toolchain.test_command
        return replace(toolchain, test_command=command and narrowed(command, root, fix.tests))


def _for_project(project: Project, toolchain: Toolchain) -> Toolchain:
    """Without a setup command where the project's own serves."""
    own, today = project.config.setup_command, detect_toolchain(project.root)
    if project.config.execution.image:
        toolchain = in_an_image(toolchain)[1]
    # One that was drafted from today's files follows the files. One of the user's is kept.
    is_drafted = own in (today.setup_command, in_an_image(today)[1].setup_command)
    if own is None or (is_drafted and own != toolchain.setup_command):
        return toolchain
    test = toolchain.test_command
    if test and ".venv" not in own:
        test = re.sub(r"^\.venv/bin/python ", "python3 ", test)
    return replace(toolchain, setup_command=None, test_command=test)


def _checks(
    project: Project, toolchain: Toolchain
) -> list[tuple[str, dict[str, str | dict[str, bool] | None]]]:
    test = toolchain.test_command
    metrics = {"functionalCorrectness": bool(test), "requirementFulfillment": True}
    if project.config.metrics.code_quality:  # It would have no staticAnalysis to count.
        metrics["codeQuality"] = False
    comment = "" if test else "Add a testCommand, and turn functionalCorrectness on."
    return [
        (comment, {"setupCommand": toolchain.setup_command, "testCommand": test}),
        ("", {"metrics": metrics}),
    ]


def _warnings(fix: Fix, toolchain: Toolchain, unnamed: list[str]) -> list[ZeldaError]:
    found = []
    if not fix.tests:
        message = "The commit adds or changes none of the project's tests, so none are hidden"
        remedy = "Only the criteria tell a solution from no work, until you add a check that fails."
        found.append(ZeldaError(Code.COMMIT_WITHOUT_TESTS, message, remedy))
    gaps = []
    if not toolchain.test_command:
        gaps.append(("Found no way to run the tests", "Add a testCommand to the suite."))
    if not fix.task:
        gaps.append(("The commit has no message", "Write the prompt and the criteria."))
    if paths := ", ".join(fix.foreign_tests):
        gaps.append((f"Left out tests outside the project: {paths}", "Draft in their project."))
    if paths := ", ".join(unnamed):
        gaps.append((f"Left out tests that a suite cannot name: {paths}", "List their folder."))
    return found + [ZeldaError(Code.DRAFT_INCOMPLETE, *gap) for gap in gaps]


def _name_for(fix: Fix) -> str:
    subject = re.sub(r"^\w+(?:\(.*?\)| #\d+)?!?: |#\d+|'", "", fix.subject.lower())
    words = re.findall(r"[a-z0-9]+", subject)[:6]
    return "-".join(words)[:50].strip("-") or fix.commit.id[:10]


def _checked_name(text: str) -> str:
    name = re.sub(r"^test-|\.ya?ml\Z", "", text)
    if not re.fullmatch(r"\w[\w.-]{0,59}", name):
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            f"'{text}' cannot be a suite's name",
            "Use at most 60 letters, digits, dashes, dots and underscores, as in fix-rounding.",
        )
    return name


def _create(project: Project, name: str, text: str) -> Path:
    file, twin = (project.test_dir / f"test-{name}{suffix}" for suffix in SUITE_SUFFIXES)
    project.test_dir.mkdir(parents=True, exist_ok=True)
    try:
        if twin.exists():
            raise FileExistsError
        with file.open("xb") as created:
            created.write(text.encode())
    except FileExistsError:
        raise ZeldaError(
            Code.SUITE_EXISTS,
            f"There is a suite named '{name}' already: {twin if twin.exists() else file}",
            "Give the new one another name, or remove that file.",
        ) from None
    return file
