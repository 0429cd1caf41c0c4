"""Puts together all that Claude Code makes of a set-up's files."""

from collections.abc import Mapping
from typing import Any

from zelda.agents.claude_code.loading.additions import additions
from zelda.agents.claude_code.loading.instructions import read_instructions
from zelda.agents.claude_code.loading.listings import read_listings
from zelda.agents.claude_code.loading.misplaced import misplaced_files
from zelda.setup.files import SetUp, is_within
from zelda.setup.reading import Reach, Reading


def read_setup(setup: SetUp, settings: Mapping[str, Any]) -> Reading:
    names = setup.files_by_name()
    instructions = read_instructions(setup, names, settings)
    offers = read_listings(setup, names, settings)
    loaded = {file: reach for file, reach in instructions.reach.items() if reach.unprompted}
    reach = {**instructions.reach, **offers.reach, **loaded}
    added = additions(setup, settings)
    misplaced = [
        fault
        for fault in misplaced_files(setup, names, reach)
        if not any(is_within(fault.file, path) for path in added.paths)
    ]
    reach |= {fault.file: Reach("never", "not where Claude Code looks") for fault in misplaced}
    faults = [*instructions.faults, *(f for f in offers.faults if f.file not in loaded), *misplaced]
    return Reading(
        reach, instructions.imports, offers.listings, faults, instructions.looked_for, added
    )
