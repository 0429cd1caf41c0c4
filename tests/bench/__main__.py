"""`python -m tests.bench [NAME…]` prints the tables of docs/reference/benchmarks.md."""

import importlib
import sys
import tempfile
from pathlib import Path

NAMES = [
    "answers",
    "audit",
    "trim",
    "editing",
    "findings",
    "busy",
    "containers",
    "grading",
    "planning",
    "results",
    "runs",
    "codex",
    "storage",
    "verify",
    "cluster",
]

for name in sys.argv[1:] or NAMES:
    benchmark = importlib.import_module(f"tests.bench.{name}")
    header = getattr(benchmark, "HEADER", "| | Zelda | Peer | Ratio | Target |")
    print(f"\n## {name}\n\n{header}\n|---|--:|--:|--:|--:|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for row in benchmark.measure(Path(folder)):
            print(row, flush=True)
