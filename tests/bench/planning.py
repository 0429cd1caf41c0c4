"""Times the planning of an ablation, which must grow in step with the number of pieces."""

import shutil

from tests.bench.figures import Row, medians, milliseconds
from tests.machine import Machine, suite

SKILL = "---\nname: skill-{0}\ndescription: Does job {0}.\n---\nDo job {0} with care.\n"


def measure(folder):
    machine = Machine(folder)
    large, small = medians(3, _planning(machine, 500), _planning(machine, 50))
    yield Row("planning an ablation of 500 pieces, beside 50, ms", large, small, 12)
    machine.close()


def _planning(machine, pieces):
    """Four fifths of the pieces are sections, and the others are rules and skills."""
    sections = (f"## Topic {n}\nFollow rule {n} of the house.\n" for n in range(pieces * 8 // 10))
    files = {"zelda/test-a.yaml": suite(), "CLAUDE.md": "".join(sections)}
    for number in range(pieces // 10):
        files[f".claude/rules/{number}.md"] = f"Rule {number}.\n"
        files[f".claude/skills/skill-{number}/SKILL.md"] = SKILL.format(number)
    project = machine.project(files, f"pieces-{pieces}")

    def plan():
        ran = machine.zelda(project, "ablate", "--dry-run", "--json")
        assert len(ran.json["suites"]) == pieces + 1

    def afresh():
        shutil.rmtree(project / ".zelda", ignore_errors=True)
        return milliseconds(plan)

    return afresh
