"""Reads the figures of 1,350 real sessions, which Cameron Cooke ran and published.

They are from github.com/cameroncooke/mcp_evals at 8a673dd. That names no licence, so they are not
in this repository. ZELDA_REAL_TRIALS names the file, if it is not in ../shared/real-trials.
"""

import csv
import os
from pathlib import Path

from tests.experiment.replay import Figures

FILE = Path(
    os.environ.get("ZELDA_REAL_TRIALS")
    or Path(__file__).parents[3] / "shared" / "real-trials" / "trials.csv"
)
ABSENT = f"| Not measured: {FILE} is absent. Set ZELDA_REAL_TRIALS. | | | | |"


def load():
    """Returns the figures of each agent and set-up, as one list for each task."""
    tasks = {}
    with FILE.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            if row["seconds"] and row["cost_usd"]:
                figures = Figures(
                    row["passed"] == "1", float(row["seconds"]), float(row["cost_usd"])
                )
                group = tasks.setdefault((row["agent"], row["setup"]), {})
                group.setdefault(row["task"], []).append(figures)
    return {key: [group[task] for task in sorted(group)] for key, group in tasks.items()}
