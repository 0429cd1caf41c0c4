"""Cases with known answers, and captured output. README.md in this folder describes each file."""

from pathlib import Path

CONFORMANCE = Path(__file__).parent
