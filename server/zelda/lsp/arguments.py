"""What the commands and the extension's requests take."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import ConfigDict, PositiveInt, ValidationError

from zelda.config.models import Backend
from zelda.config.project import Project, load_project
from zelda.errors import Code, ZeldaError
from zelda.lsp.buffers import path_of
from zelda.records.files import Record
from zelda.records.results import Results


class _OnProject(Record):
    # An argument that this version does not know must not be ignored: it could mean money.
    model_config = ConfigDict(extra="forbid", strict=True)

    uri: str

    @property
    def path(self) -> Path:
        if path := path_of(self.uri):
            return path
        raise mistake(f"uri is not a file: URI: {self.uri}")

    @property
    def project(self) -> Project:
        return load_project(self.path)

    @property
    def results(self) -> Results:
        return Results(self.project.results_dir)


class Argument(_OnProject):
    """A command's."""

    suites: list[str] | None = None
    trials: PositiveInt | None = None
    against: str | None = None
    ablate: list[str] | None = None
    confirm: bool = False
    backend: Backend | None = None
    run_id: str | None = None


class Request(_OnProject):
    uri: str = ""
    id: str | None = None
    """A run's or an evaluation's."""
    part: str | None = None
    """A group of rows, a changed file, or the id to compare with."""
    kind: Literal["transcript", "patch", "before", "after", "comparison"] | None = None
    name: str | None = None
    commit: str | None = None
    trials: int = 0
    dry_run: bool = False


A = TypeVar("A", bound=_OnProject)


def parse(model: type[A], arguments: Sequence[Any]) -> A:
    if len(arguments) != 1:
        raise mistake(f"The command takes one object, and got {len(arguments)} arguments")
    try:
        return model.model_validate(arguments[0])
    except ValidationError as refused:
        first = refused.errors()[0]
        raise mistake(f"{'.'.join(map(str, first['loc'])) or 'argument'}: {first['msg']}") from None


def mistake(message: str) -> ZeldaError:
    remedy = "Pass one object, such as {uri: 'file:///project'}. docs/editor.md lists its keys."
    return ZeldaError(Code.INVALID_ARGUMENT, message, remedy)
