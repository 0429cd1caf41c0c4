"""The conformance data, which lives beside the checkout and may be absent."""

from pathlib import Path

import pytest

_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "conformance"


def conformance_file(name: str) -> Path:
    """Skips the calling test, or module, where the data is absent."""
    path = _FOLDER / name
    if not path.exists():
        pytest.skip(f"no conformance data at {path}", allow_module_level=True)
    return path
