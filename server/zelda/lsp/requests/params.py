"""Define the parameters that several requests share, and read them from a client's JSON."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, Field, ValidationError, model_validator

from zelda.config.project import Project, load_project
from zelda.errors import Code, ZeldaError
from zelda.lsp.buffers import path_of
from zelda.records.files import Record

# Released versions took each of these keys on every command, so clients may still send them.
_KEYS_OF_ANY_COMMAND = frozenset(
    {"suites", "trials", "against", "ablate", "confirm", "backend", "runId", "run_id"}
)


class Params(Record):
    """A request that needs nothing takes an empty object."""

    # A key that this version does not know must not be ignored, because it could mean money.
    model_config = ConfigDict(extra="forbid", strict=True)


class ProjectParams(Params):
    """These parameters name a project."""

    uri: str = Field(description="Any file or folder of the project.")

    @property
    def path(self) -> Path:
        if path := path_of(self.uri):
            return path
        raise invalid_argument(f"uri is not a file: URI: {self.uri}")

    @property
    def project(self) -> Project:
        return load_project(self.path)


class ResultParams(ProjectParams):
    """These parameters name a stored result."""

    id: str = Field(description="A run's or an evaluation's id.")


class CommandParams(ProjectParams):
    """A public command takes a project, and ignores the keys of the other commands."""

    @model_validator(mode="before")
    @classmethod
    def _without_other_commands_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        own = {key for name, field in cls.model_fields.items() for key in (name, field.alias)}
        ignored = _KEYS_OF_ANY_COMMAND - own
        return {key: value for key, value in given.items() if key not in ignored}


P = TypeVar("P", bound=Params)


def parse(model: type[P], arguments: Sequence[Any]) -> P:
    if len(arguments) != 1:
        raise invalid_argument(f"The command takes one object, and got {len(arguments)} arguments")
    try:
        return model.model_validate(arguments[0])
    except ValidationError as refused:
        first = refused.errors()[0]
        key = ".".join(map(str, first["loc"])) or "argument"
        raise invalid_argument(f"{key}: {first['msg']}") from None


def invalid_argument(message: str) -> ZeldaError:
    remedy = "Pass one object, such as {uri: 'file:///project'}. See docs/reference/editor.md."
    return ZeldaError(Code.INVALID_ARGUMENT, message, remedy)
