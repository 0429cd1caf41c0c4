"""Loads a file into a model, or raises an error that names the file, the line and the cause."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from zelda.config.kinds import KINDS
from zelda.config.validation.keys import vocabulary_of
from zelda.config.validation.validate import validate
from zelda.config.validation.values import span_of
from zelda.errors import Code, ZeldaError
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Finding, Span, dotted
from zelda.yamldoc.lines import Lines
from zelda.yamldoc.reader import MAX_BYTES, TOO_MANY_BYTES, read_document, too_large, unreadable

M = TypeVar("M", bound=BaseModel)

_ERRORS_SHOWN = 10


def parse_document(text: str, code: Code) -> Document:
    """Parses a text. If `code` is that of one of Zelda's files, its keys guide the repairs."""
    if kind := next((kind for kind in KINDS if kind.parse_code is code), None):
        return read_document(text, code, partial(vocabulary_of, kind.model))
    return read_document(text, code)


def load_document(path: Path, code: Code) -> Document:
    """Reads a file and never raises.

    A file that cannot be read gives a document with that finding.
    """
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            return unreadable("", too_large(TOO_MANY_BYTES))
        return parse_document(data.decode("utf-8-sig"), code)
    except OSError as error:
        message = f"cannot read the file: {error.strerror}"
        return unreadable("", Finding(code, message, "Check its path and permissions.", Span(0, 0)))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        message = f"the file is not UTF-8: it has the byte 0x{error.object[error.start]:02X} here"
        at = Span(len(before), len(before))
        return unreadable(before, Finding(code, message, "Save it as UTF-8.", at))


def load_model(path: Path, model: type[M], code: Code) -> M:
    """Reads and validates a file, or raises a ZeldaError with `code`.

    For Zelda's own files, a fault in the syntax or the size has its own code instead.
    """
    kind = next((kind for kind in KINDS if kind.model is model), None)
    document = load_document(path, kind.parse_code if kind else code)
    findings = validate(document, kind.model, code) if kind else document.findings
    if errors := [finding for finding in findings if finding.severity == "error"]:
        raise _refusal(path, document, errors)
    try:
        # In Zelda's own files a snake_case key is unknown, and is reported as ignored.
        return model.model_validate(document.root.value, by_name=False if kind else None)
    except ValidationError as refused:
        errors = [
            Finding(
                code,
                f"{dotted(error['loc']) or 'the file'}: {error['msg']}",
                "Correct it and try again.",
                span_of(document, error["loc"]),
            )
            for error in refused.errors()
        ]
        raise _refusal(path, document, errors) from None


def _refusal(path: Path, document: Document, errors: Sequence[Finding]) -> ZeldaError:
    lines = Lines(document.text)
    first = (document.findings or errors)[0]
    described = []
    for error in errors[:_ERRORS_SHOWN]:
        line, column = lines.position(error.span.start)

        described.append(f"{path}:{line + 1}:{column + 1}: {error.message}. {error.remedy}")
    if len(errors) > _ERRORS_SHOWN:
        described.append("More errors follow these.")
    return ZeldaError(first.code, first.message, "\n".join(described))
