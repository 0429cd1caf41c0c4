"""`python -m tests.bench [NAME…]` prints the tables of docs/benchmarks.md."""

import importlib
import sys
import tempfile
from pathlib import Path

NAMES = ["editing", "busy", "containers", "results", "runs", "cluster"]

for name in sys.argv[1:] or NAMES:
    benchmark = importlib.import_module(f"tests.bench.{name}")
    print(f"\n## {name}\n\n| | Zelda | Peer | Ratio | Target |\n|---|--:|--:|--:|--:|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for row in benchmark.measure(Path(folder)):
            print(row, flush=True)
