"""How records become files: camelCase JSON, written whole or not at all."""

import os
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from zelda.errors import Code, ZeldaError

FORMAT_VERSION = 1


class Record(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        defer_build=True,
    )

    def with_(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def save(self, path: Path, *, durable: bool = True) -> None:
        write_atomically(path, self.model_dump_json(indent=2).encode() + b"\n", durable=durable)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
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
    """A reader, a kill or a full disk finds the old file or the new one, never a part.

    So does a power cut, unless it is not `durable`, which spares the wait for the disk.
    """
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
