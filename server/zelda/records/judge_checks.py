"""Keeps each answer of the judge whose truth is known, beside the results that rely on it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock

from zelda.records.files import FORMAT_VERSION, Record

KnownWork = Literal["solution", "broken", "nothing", "claim"]


class JudgeCheck(Record):
    """Holds the judge's answers on one piece of work."""

    suite: str
    model: str
    scripted: bool = False
    work: KnownWork | Literal["person"]
    """With `person`, it is one criterion of a real evaluation, on which a person has ruled."""
    evaluation: str | None = None
    should_pass: bool
    answers: dict[str, str]
    """This maps each criterion to `pass`, `fail` or `unknown`."""

    @property
    def passed(self) -> bool:
        return set(self.answers.values()) == {"pass"}

    @property
    def agrees(self) -> bool:
        """An `unknown` is never right, since it leaves a trial without a grade."""
        return self.passed if self.should_pass else "fail" in self.answers.values()


class JudgeChecks(Record):
    format_version: Literal[1] = FORMAT_VERSION
    checks: list[JudgeCheck] = []

    @classmethod
    def read(cls, results_folder: Path) -> Self:
        file = _file(results_folder)
        return cls.load(file) if file.exists() else cls()


def keep_checks(
    results_folder: Path, new: Iterable[JudgeCheck], is_outdated: Callable[[JudgeCheck], bool]
) -> None:
    """Adds checks in the place of those that they outdate, so that no repeat counts twice."""
    results_folder.mkdir(parents=True, exist_ok=True)
    with FileLock(results_folder / ".judge-checks.lock"):
        kept = [one for one in JudgeChecks.read(results_folder).checks if not is_outdated(one)]
        JudgeChecks(checks=[*kept, *new]).save(_file(results_folder))


def _file(results_folder: Path) -> Path:
    return results_folder / "judge-checks.json"
