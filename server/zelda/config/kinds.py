"""The kinds of file that Zelda reads."""

from dataclasses import dataclass

from zelda.config.models import ProjectConfig, RunFile, Section, Suite
from zelda.errors import Code


@dataclass(frozen=True)
class Kind:
    name: str
    model: type[Section]
    parse_code: Code
    validation_code: Code


PROJECT = Kind("project", ProjectConfig, Code.CONFIG_PARSE_FAILED, Code.CONFIG_VALIDATION_FAILED)
SUITE = Kind("suite", Suite, Code.SUITE_PARSE_FAILED, Code.SUITE_VALIDATION_FAILED)
RUN = Kind("run", RunFile, Code.RUN_FILE_INVALID, Code.RUN_FILE_INVALID)
KINDS = (PROJECT, SUITE, RUN)
