"""Finds the commits that are likely to make good suites."""

import re
from dataclasses import dataclass

from zelda.commands.authoring.commits import FixCommit, open_repository, read_fix
from zelda.config.project import Project
from zelda.git import Checkout
from zelda.process import Executor
from zelda.report.terminal.suggestions import SuggestedCommit

_MOST_SEARCHED = 2000
_MEASURED_FOR_EACH = 10
_MOST_SHOWN = 20
_MOST_FILES = 10
_MOST_LINES = 100
_RECENT_YEARS = 6  # Older code seldom runs with today's tools.

_SOURCE = re.compile(
    r"(?<!\.d)(?<!\.config)\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kt|scala|cs|php|swift|exs?"
    r"|c|cc|cpp|h|hpp|sh)\Z"
)
# Such a commit changes no behaviour, or its message does not say which.
_NO_TASK = re.compile(
    r"(?i)\W*(?:chore|docs?|style|ci|build|tests?|refactor\w*|perf|revert|release|bump|prepare|wip"
    r"|fixup|squash|merge|clean ?up|rename|move|(?:re)?format|upgrade)\b"
    r"|.*\b(?:typos?|lint\w*|flake8|whitespace|formatting|review comments)\b"
    r"|.*\b(?:performance|speed up|faster)\b"
    r"|.*\b(?:automated changes|end.of.life|update (?:\w+ )?(?:dependencies|requirements))\b"
)
_FIXES = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix\w*|bug|crash\w*|regression|handle|prevent|correct)\b"
)


@dataclass(frozen=True)
class Candidate:
    fix: FixCommit
    lines: int
    main_file: str
    """This is the source file in which most lines change."""
    is_old: bool


async def suggest(project: Project, execute: Executor) -> list[SuggestedCommit]:
    checkout, folder = await open_repository(project, execute)
    found = await find_candidates(project, checkout, folder, _MOST_SHOWN)
    return [
        SuggestedCommit(fix.commit.id, fix.commit.date, fix.subject, lines, fix.tests)
        for fix, lines in ((one.fix, one.lines) for one in found)
    ]


async def find_candidates(
    project: Project, checkout: Checkout, folder: str, most: int
) -> list[Candidate]:
    """Lists promising commits.

    Recent ones come before old ones, then fixes before other changes, and then the newest first.
    """
    if not await checkout.resolve("HEAD"):
        return []
    taken = _solutions(project)
    commits = await checkout.recent_commits(folder, _MOST_SEARCHED)
    fixes = (read_fix(commit, folder) for commit in commits if len(commit.files) <= _MOST_FILES)
    promising = [fix for fix in fixes if _is_promising(fix) and not fix.commit.id.startswith(taken)]
    recent = max((int(fix.commit.date[:4]) for fix in promising), default=0) - _RECENT_YEARS
    promising.sort(key=lambda f: (int(f.commit.date[:4]) <= recent, not _FIXES.search(f.subject)))

    found: list[Candidate] = []
    for fix in promising[: most * _MEASURED_FOR_EACH]:  # Counting reads files, so it comes last.
        changed = await checkout.changed_lines(fix.commit.id)
        source = {path: changed.get(path, 0) for path in fix.code if _SOURCE.search(path)}
        if 0 < (lines := sum(source.values())) <= _MOST_LINES:
            is_old = int(fix.commit.date[:4]) <= recent
            found.append(Candidate(fix, lines, max(source, key=source.__getitem__), is_old))
        if len(found) == most:
            break
    return found


def _is_promising(fix: FixCommit) -> bool:
    return (
        fix.commit.parent is not None
        and any(map(_SOURCE.search, fix.tests))
        and any(map(_SOURCE.search, fix.code))
        # The task is measured in bytes, since not every language puts spaces between words.
        and len(re.sub(r"[\W\d]", "", fix.task).encode()) >= 15
        and not _NO_TASK.match(fix.subject)
    )


def _solutions(project: Project) -> tuple[str, ...]:
    """Lists the commits that suites use already.

    It searches their text, so that a suite with a mistake in it is no obstacle.
    """
    texts = (file.read_text("utf-8", errors="replace") for file in project.suite_files().values())
    return tuple(
        id for text in texts for id in re.findall(r"(?m)^solution:\W*([0-9a-f]{7,})", text)
    )
