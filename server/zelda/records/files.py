"""Stores records as camelCase JSON, in files that are written whole or not at all."""

import os
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Final, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from zelda.errors import Code, ZeldaError

FORMAT_VERSION: Final = 1
_LOCKED_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)

T = TypeVar("T")


class Record(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
        frozen=True,
        defer_build=True,
    )

    def _with(self, **changes: object) -> Self:
        """Returns a validated copy. Only a record's own methods, which are typed, call this."""
        assert changes.keys() <= type(self).model_fields.keys()
        return self.model_validate(vars(self) | changes)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def save(self, path: Path, *, durable: bool = True) -> None:
        write_atomically(path, self.model_dump_json(indent=2).encode() + b"\n", durable=durable)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = when_unlocked(path.read_bytes)
            return cls.model_validate_json(content.removeprefix(b"\xef\xbb\xbf"))
        except OSError as error:
            cause = error.strerror
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise damaged(path, cause)


def damaged(path: Path, cause: str | None) -> ZeldaError:
    return ZeldaError(
        Code.RESULT_DAMAGED,
        f"Cannot read {path}: {cause}",
        "Restore the file or delete its folder. If a newer Zelda wrote it, upgrade.",
    )


def write_atomically(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Writes a file so that a reader, a kill or a full disk never meets only a part of it.

    With `durable` the same holds for a power cut, at the price of waiting for the disk.
    """
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        when_unlocked(lambda: draft.replace(path))
    except OSError as error:
        error.filename = str(path)  # A failed write names no file, and the draft means nothing.
        raise
    finally:
        draft.unlink(missing_ok=True)


def when_unlocked(action: Callable[[], T], *, windows: bool = os.name == "nt") -> T:
    """Repeats an action for a few seconds while Windows refuses it.

    Windows will not replace a file that another process has open, as an editor or a virus scanner
    does for a moment, nor open one that is being replaced.
    """
    for seconds in _LOCKED_WAITS if windows else ():
        try:
            return action()
        except PermissionError:
            time.sleep(seconds)
    return action()


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
