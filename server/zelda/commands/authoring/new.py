"""Writes a new suite, either a blank one or a draft from a commit."""

import json
import posixpath
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zelda.commands.authoring.commits import FixCommit, open_repository, read_fix
from zelda.commands.authoring.issue import open_writer, write_issue
from zelda.commands.authoring.narrowing import narrow_test_command
from zelda.commands.dialogue import Dialogue
from zelda.config.discovery import SUITE_SUFFIXES
from zelda.config.paths_of_tests import pytest_can_run
from zelda.config.project import Project
from zelda.config.toolchain import Toolchain, choose_image, detect_toolchain, pytest_toolchain
from zelda.errors import Code, ZeldaError
from zelda.git import Checkout
from zelda.grading.checks.sorted_tests import SortedTests
from zelda.grading.judge.judge import Asks
from zelda.language.fairness.find import find_needs
from zelda.language.fairness.needs import Needs, remember
from zelda.language.fairness.prompt import PROMPT_CODES, concerns, with_interface
from zelda.process import Executor
from zelda.report.history import tests_in_words
from zelda.report.text import one_line

NO_PROMPT = "Describe the task here, as you would to the agent."
_TESTS_NAMED = 10
_REVIEW = """\
REVIEW the prompt and the criteria: they come from the commit's message.
Say what is wrong and not how it was mended, and name whatever the hidden tests call."""


@dataclass(frozen=True)
class SuiteDraft:
    name: str
    file: Path
    warnings: list[ZeldaError]


@dataclass(frozen=True)
class CommitDraft:
    """Holds a suite from a commit, which is not yet written."""

    fix: FixCommit
    name: str
    prompt: str
    criteria: list[str]
    checks: list["_Section"]
    warnings: list[ZeldaError]
    needs: Needs
    tags: Sequence[str] = ()
    tests: SortedTests | None = None
    """This is what verifying the draft showed."""

    @property
    def text(self) -> str:
        commit = self.fix.commit
        return suite_text(
            (_REVIEW, {"prompt": self.prompt, "acceptanceCriteria": self.criteria}),
            (
                "The agent starts from ref, and sees neither the solution nor its tests.",
                {"ref": commit.parent, "solution": commit.id, "hiddenTests": self.fix.tests},
            ),
            *([_verified_tests(self.tests)] if self.tests else []),
            *self.checks,
            ("", {"tags": self.tags}),
        )


def _verified_tests(tests: SortedTests) -> "_Section":
    lines = [f"Verified with these tests: {tests_in_words(tests)}."]
    lines += [f"  fail-to-pass: {one_line(id, 200)}" for id in tests.fail_to_pass[:_TESTS_NAMED]]
    lines += [f"  failing, so left out: {one_line(id, 200)}" for id in tests.failing[:_TESTS_NAMED]]
    printable = ("".join(filter(str.isprintable, line)) for line in lines)
    return "\n".join(printable), {"flakyTests": tests.flaky}


def blank_suite(project: Project, name: str) -> SuiteDraft:
    name = _checked_name(name)
    toolchain = _for_project(project, detect_toolchain(project.root))
    task = {"prompt": NO_PROMPT, "acceptanceCriteria": ["Say what must be true of the work"]}
    text = suite_text(
        ("REVIEW the prompt and the criteria: they are placeholders.", task),
        *_checks(project, toolchain),
    )
    return SuiteDraft(name, write_suite(project, name, text), [])


async def suite_from_commit(
    project: Project,
    ref: str,
    name: str | None,
    execute: Executor,
    ask_model: Dialogue | None = None,
) -> SuiteDraft:
    """With `ask_model`, a model writes the prompt, once that dialogue has approved it."""
    name = None if name is None else _checked_name(name)
    checkout, folder = await open_repository(project, execute)
    draft = await draft_from_fix(project, checkout, folder, await _find_fix(checkout, folder, ref))
    if ask_model:
        async with open_writer(project, draft.fix.commit.id[:10], ask_model) as writer:
            draft = await written_by_model(draft, checkout, writer)
    name = name or draft.name
    return SuiteDraft(name, write_suite(project, name, draft.text), draft.warnings)


async def draft_from_fix(
    project: Project, checkout: Checkout, folder: str, fix: FixCommit
) -> CommitDraft:
    # hiddenTests reads a backslash as a separator, and YAML holds nothing but Unicode.
    unnamed = [path for path in fix.tests if re.search(r"[\\\ud800-\udfff]", path)]
    fix = replace(fix, tests=[path for path in fix.tests if path not in unnamed])
    toolchain, obstacle = await _toolchain_before_fix(checkout, folder, fix)
    toolchain = _for_project(project, toolchain)
    criteria = [f"The work achieves this: {fix.subject}"] if fix.subject else []
    criteria.append("The work changes nothing that the task does not call for")
    needs = await _needs_of(project, checkout, folder, fix)
    prompt = with_interface(fix.task or NO_PROMPT, needs)
    unfair = [one.as_warning() for one in concerns(prompt, needs)]
    return CommitDraft(
        fix,
        _name_for(fix),
        prompt,
        criteria,
        _checks(project, toolchain),
        _warnings(fix, toolchain, unnamed, obstacle) + unfair,
        needs,
    )


async def _needs_of(project: Project, checkout: Checkout, folder: str, fix: FixCommit) -> Needs:
    start, solution = fix.commit.parent, fix.commit.id
    if not (start and fix.tests):
        return Needs()
    hidden = {posixpath.join(folder, path) for path in fix.tests}
    needs = await find_needs(checkout, start, solution, hidden)
    remember(needs, project.root, {"ref": start, "solution": solution, "hiddenTests": fix.tests})
    return needs


async def written_by_model(draft: CommitDraft, checkout: Checkout, writer: Asks) -> CommitDraft:
    commit = draft.fix.commit
    assert commit.parent
    patch = await checkout.diff(commit.parent, commit.id)
    issue = await write_issue(draft.fix.task, patch, draft.needs, writer)
    warnings = [one for one in draft.warnings if one.code not in PROMPT_CODES]
    warnings += [one.as_warning() for one in concerns(issue.prompt, draft.needs)]
    criteria = issue.acceptance_criteria
    return replace(draft, prompt=issue.prompt, criteria=criteria, warnings=warnings)


def free_name(project: Project, draft: CommitDraft) -> str:
    """Two commits can have the same subject, so the second suite is named after its id too."""
    taken = draft.name in project.suite_files()
    return f"{draft.name}-{draft.fix.commit.id[:7]}" if taken else draft.name


async def _find_fix(checkout: Checkout, folder: str, ref: str) -> FixCommit:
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


async def _toolchain_before_fix(
    checkout: Checkout, folder: str, fix: FixCommit
) -> tuple[Toolchain, str | None]:
    """Detects the toolchain of the code that the agent gets, and says what hindered narrowing.

    That code may not have today's lock file or runner.
    """
    assert fix.commit.parent
    with tempfile.TemporaryDirectory(prefix="zelda-") as scratch:
        files = Path(scratch, "files")
        files.mkdir()
        await checkout.export(fix.commit.parent, files, Path(scratch, "index"))
        (files / ".git").mkdir()  # The search for a lock file goes up as far as this.
        root = files / folder
        toolchain = detect_toolchain(root)
        if not toolchain.test_command and any(map(pytest_can_run, fix.tests)):
            toolchain = pytest_toolchain(root)
        if not toolchain.test_command:
            return toolchain, None
        found = narrow_test_command(toolchain.test_command, root, fix.tests)
        narrowed = replace(
            toolchain, test_command=found.test_command, build_command=found.build_command
        )
        return narrowed, found.obstacle


def _for_project(project: Project, toolchain: Toolchain) -> Toolchain:
    """Adapts a toolchain to the project, dropping its setup command if the project's will do."""
    own, today = project.config.setup_command, detect_toolchain(project.root)
    if project.config.execution.image:
        toolchain = choose_image(toolchain)[1]
    # A command that was drafted from today's files is drafted anew. One that the user wrote is
    # kept.
    is_drafted = own in (today.setup_command, choose_image(today)[1].setup_command)
    if own is None or (is_drafted and own != toolchain.setup_command):
        return toolchain
    test = toolchain.test_command
    if test and ".venv" not in own:
        test = re.sub(r"^\.venv/bin/python ", "python3 ", test)
    return replace(toolchain, setup_command=None, test_command=test)


def _checks(project: Project, toolchain: Toolchain) -> list["_Section"]:
    test = toolchain.test_command
    metrics = {"functionalCorrectness": bool(test), "requirementFulfillment": True}
    if project.config.metrics.code_quality:  # The suite has no staticAnalysis to count.
        metrics["codeQuality"] = False
    comment = "" if test else "Add a testCommand, and turn functionalCorrectness on."
    return [
        (
            comment,
            {
                "setupCommand": toolchain.setup_command,
                "buildCommand": toolchain.build_command,
                "testCommand": test,
            },
        ),
        ("", {"metrics": metrics}),
    ]


def _warnings(
    fix: FixCommit, toolchain: Toolchain, unnamed: list[str], obstacle: str | None
) -> list[ZeldaError]:
    found = []
    if not fix.tests:
        message = "The commit adds or changes none of the project's tests, so none are hidden"
        remedy = "Only the criteria tell a solution from no work, until you add a check that fails."
        found.append(ZeldaError(Code.COMMIT_WITHOUT_TESTS, message, remedy))
    gaps = []
    if not toolchain.test_command:
        gaps.append(("Found no way to run the tests", "Add a testCommand to the suite."))
    if obstacle and fix.tests:
        message = f"testCommand runs all tests, because {obstacle}"
        gaps.append((message, "Narrow it by hand if that is slow, or if other tests fail."))
    if not fix.task:
        gaps.append(("The commit has no message", "Write the prompt and the criteria."))
    if paths := ", ".join(fix.foreign_tests):
        gaps.append((f"Left out tests outside the project: {paths}", "Draft in their project."))
    if paths := ", ".join(unnamed):
        gaps.append((f"Left out tests that a suite cannot name: {paths}", "List their folder."))
    return found + [ZeldaError(Code.DRAFT_INCOMPLETE, *gap) for gap in gaps]


def _name_for(fix: FixCommit) -> str:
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


def write_suite(project: Project, name: str, text: str) -> Path:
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


_KeyValue = str | Sequence[str] | Mapping[str, bool]
_Section = tuple[str, Mapping[str, _KeyValue | None]]


def suite_text(*sections: _Section) -> str:
    """Returns the text of a suite, in which every value reads back unchanged.

    Each section is a comment and the keys below it. Keys without a value are left out.
    """
    blocks = []
    for comment, keys in sections:
        lines = [f"# {line}" for line in comment.splitlines()]
        lines += [f"{key}:{_yaml_value(key, value)}" for key, value in keys.items() if value]
        if lines:
            blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def _yaml_value(key: str, value: _KeyValue) -> str:
    if isinstance(value, Mapping):
        return "".join(f"\n  {name}: {json.dumps(on)}" for name, on in value.items())
    if not isinstance(value, str):
        return "".join(f"\n  - {_quoted(item)}" for item in value)
    lines = value.split("\n")
    is_plain = value == value.strip() and "".join(lines).replace("\t", "").isprintable()
    if key == "prompt" and is_plain:
        return " |-\n" + "\n".join(f"  {line}" if line else "" for line in lines)
    return f" {_quoted(value)}"


def _quoted(text: str) -> str:
    """Quotes a text with JSON's escapes, and also escapes the characters that only YAML forbids."""
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(sign if sign.isprintable() else f"\\U{ord(sign):08x}" for sign in escaped)
