"""Finds the real programs that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[1]


def require(program: str) -> Path:
    """Give the program's path, or skip the test. CI installs them all, so there it fails."""
    folders = [str(REPOSITORY / ".tools" / "bin"), *os.get_exec_path()]
    if found := shutil.which(program, path=os.pathsep.join(folders)):
        return Path(found)
    reason = f"{program} is not installed; .ci/setup installs it"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
