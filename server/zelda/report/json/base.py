"""What all public JSON has in common, and the shape of an error."""

from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, WithJsonSchema

from zelda.errors import ZeldaError
from zelda.records.files import Record

# A plain `float` would print a cost of 0 as 0.0.
Number = Annotated[float | int, WithJsonSchema({"type": "number"})]


class PublicJson(Record):
    """A value that Zelda prints or sends. A key with a default is absent unless it is given."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


class ErrorJson(PublicJson):
    """An error has a cause and a remedy."""

    code: str = Field(description="One of the codes in docs/reference/errors.md.")
    message: str = Field(description="What happened.")
    user_message: str = Field(description="What to do about it.")

    @classmethod
    def of(cls, error: ZeldaError) -> Self:
        return cls(code=error.code.value, message=error.message, user_message=error.user_message)


class FailureJson(PublicJson):
    """A command that fails prints this in place of its answer."""

    error: ErrorJson = Field(description="Why the command failed.")
