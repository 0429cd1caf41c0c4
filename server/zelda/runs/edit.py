"""Keeps the difference between the two set-ups of a comparison, so that reports can show it."""

import re
from collections.abc import Mapping, Sequence

from zelda.blanking import Secrets
from zelda.git import Store
from zelda.records.evaluation import EvaluationSpec
from zelda.records.files import write_atomically
from zelda.records.run_folder import RunFolder
from zelda.workspace.patch import FileChange, read_patch

_FILE = "edit.patch"
_JSON_PAIR = re.compile(r'"([\w-]{1,100})"\s{0,9}:\s{0,9}"([^"$\n]{1,2000})"')


async def keep_edit(
    run: RunFolder, cells: Sequence[EvaluationSpec], store: Store, *variables: Mapping[str, str]
) -> None:
    """Stores the patch from the other set-up to the working tree's, if the run has just those two.

    Suites from different commits may get different parts of an edit, and the largest is kept.
    """
    if len({cell.variant for cell in cells}) != 2:
        return
    trees: dict[str, dict[bool, str]] = {}
    for cell in cells:
        assert cell.provenance
        sides = trees.setdefault(cell.suite, {})
        sides[cell.variant.is_working_tree] = cell.provenance.workspace_tree
    pairs = dict.fromkeys((sides[False], sides[True]) for sides in trees.values())
    if patch := max([await store.diff(*pair) for pair in pairs], key=len):
        keep_patch(run, patch, *variables)


def keep_patch(run: RunFolder, patch: bytes, *variables: Mapping[str, str]) -> None:
    """Reports are shared, so the secrets among `variables` and in the patch's JSON are blanked."""
    pairs = _JSON_PAIR.findall(patch.decode(errors="replace"))
    own = ({name.replace("-", "_"): value} for name, value in pairs)
    write_atomically(run.path / _FILE, Secrets(*variables, *own).blank(patch))


def read_edit(run: RunFolder) -> list[FileChange]:
    """A run from before edits were kept has none, and its reports name the pieces instead."""
    try:
        return read_patch((run.path / _FILE).read_bytes())
    except OSError:
        return []
