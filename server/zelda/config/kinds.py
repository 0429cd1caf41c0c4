"""Lists the kinds of file that Zelda reads, each with its model and its error codes."""

from dataclasses import dataclass

from zelda.config.models import ProjectConfig, RunFile, Section, Suite
from zelda.errors import Code


@dataclass(frozen=True)
class FileKind:
    name: str
    model: type[Section]
    parse_code: Code
    validation_code: Code


PROJECT = FileKind(
    "project", ProjectConfig, Code.CONFIG_PARSE_FAILED, Code.CONFIG_VALIDATION_FAILED
)
SUITE = FileKind("suite", Suite, Code.SUITE_PARSE_FAILED, Code.SUITE_VALIDATION_FAILED)
RUN = FileKind("run", RunFile, Code.RUN_FILE_INVALID, Code.RUN_FILE_INVALID)
KINDS = (PROJECT, SUITE, RUN)
