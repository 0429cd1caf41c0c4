"""Find the commits that are likely to make good suites."""

import re

from zelda.config.project import Project
from zelda.process import Executor
from zelda.report.suggestions import Suggestion
from zelda.workspace.fixes import Fix, read_fix, repository

_MOST_SEARCHED = 2000
_MOST_MEASURED = 200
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


async def suggest(project: Project, execute: Executor) -> list[Suggestion]:
    """Recent ones before old ones, then fixes before other changes, and the newest first."""
    checkout, folder = await repository(project, execute)
    if not await checkout.resolve("HEAD"):
        return []
    taken = _solutions(project)
    commits = await checkout.recent_commits(folder, _MOST_SEARCHED)
    fixes = (read_fix(commit, folder) for commit in commits if len(commit.files) <= _MOST_FILES)
    promising = [fix for fix in fixes if _is_promising(fix) and not fix.commit.id.startswith(taken)]
    recent = max((int(fix.commit.date[:4]) for fix in promising), default=0) - _RECENT_YEARS
    promising.sort(key=lambda f: (int(f.commit.date[:4]) <= recent, not _FIXES.search(f.subject)))

    found: list[Suggestion] = []
    for fix in promising[:_MOST_MEASURED]:  # Counting lines reads files, so it comes last.
        changed = await checkout.changed_lines(fix.commit.id)
        lines = sum(changed.get(path, 0) for path in fix.code if _SOURCE.search(path))
        if 0 < lines <= _MOST_LINES:
            found.append(Suggestion(fix.commit.id, fix.commit.date, fix.subject, lines, fix.tests))
        if len(found) == _MOST_SHOWN:
            break
    return found


def _is_promising(fix: Fix) -> bool:
    return (
        fix.commit.parent is not None
        and any(map(_SOURCE.search, fix.tests))
        and any(map(_SOURCE.search, fix.code))
        # By length, since not every language puts spaces between words.
        and len(re.sub(r"[\W\d]", "", fix.task).encode()) >= 15
        and not _NO_TASK.match(fix.subject)
    )


def _solutions(project: Project) -> tuple[str, ...]:
    """From the text, so that a suite with a mistake in it is no obstacle."""
    texts = (file.read_text("utf-8", errors="replace") for file in project.suite_files().values())
    return tuple(
        id for text in texts for id in re.findall(r"(?m)^solution:\W*([0-9a-f]{7,})", text)
    )
