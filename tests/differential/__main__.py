"""`python -m tests.differential 500` holds Zelda's reading against a real agent."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.differential import codex, compare, setups

parser = argparse.ArgumentParser(prog="python -m tests.differential")
parser.add_argument("count", type=int, help="how many set-ups to generate")
parser.add_argument("--agent", choices=["claude-code", "codex"], default="claude-code")
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--jobs", type=int, default=2)
parser.add_argument("--keep", type=Path, help="a new folder for each set-up and its requests")
options = parser.parse_args()
generator, agent = (codex, codex) if options.agent == "codex" else (setups, compare)


def agrees(seed):
    case = generator.generate(seed)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep / str(seed) if options.keep else Path(temporary)
        requests = agent.requests_of(case, folder)
        for name, text in zip(["opening.txt", "after-reading.txt"], requests, strict=False):
            (folder / name).write_bytes(text.encode())
    found = agent.disagreements(case, *requests)
    for sentence in found:
        print(f"Seed {seed}: {sentence}", flush=True)
    return not found


with ThreadPoolExecutor(options.jobs) as pool:
    agreed = sum(pool.map(agrees, range(options.first, options.first + options.count)))
print(f"Zelda and {options.agent} agree on {agreed} of {options.count} set-ups.")
sys.exit(agreed != options.count)
